# SPDX-License-Identifier: Apache-2.0
"""The key file, with its state record, its ranges and its log."""

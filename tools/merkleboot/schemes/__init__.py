# SPDX-License-Identifier: Apache-2.0
"""The signature schemes and their keys. Nothing here knows which leaves are spent."""

# SPDX-License-Identifier: Apache-2.0
"""Files, locks and threads, for every package above."""

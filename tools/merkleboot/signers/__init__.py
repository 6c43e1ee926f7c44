# SPDX-License-Identifier: Apache-2.0
"""Where a key lives, behind the one interface that signing uses."""

# SPDX-License-Identifier: Apache-2.0
"""The benchmark: a module for each group of rows. See docs/reference/performance.md."""

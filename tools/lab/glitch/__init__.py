# SPDX-License-Identifier: Apache-2.0
"""Skips one instruction of a boot at a time, in Unicorn. See docs/internals/glitches.md."""

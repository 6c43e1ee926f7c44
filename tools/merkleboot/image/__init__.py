# SPDX-License-Identifier: Apache-2.0
"""MCUboot's images and slots, the files that hold them, and their classical keys."""

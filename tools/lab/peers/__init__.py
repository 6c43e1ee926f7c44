# SPDX-License-Identifier: Apache-2.0
"""Other implementations, to test against and to measure beside ours."""

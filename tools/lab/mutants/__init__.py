# SPDX-License-Identifier: Apache-2.0
"""Plants one small fault at a time, and sees whether the tests notice."""

# SPDX-License-Identifier: Apache-2.0
"""Keys in a PKCS #11 token."""

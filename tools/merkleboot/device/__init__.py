# SPDX-License-Identifier: Apache-2.0
"""For a device that signs: choosing its parameters, provisioning it, and attestation."""

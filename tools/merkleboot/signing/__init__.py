# SPDX-License-Identifier: Apache-2.0
"""What a release needs: signing, verifying, describing and auditing images and blobs."""

# SPDX-License-Identifier: Apache-2.0

board:
  name: mkb_m33
  full_name: merkleboot simulated Cortex-M33
  socs:
    - name: musca_s1

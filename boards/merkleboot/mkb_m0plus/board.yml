# SPDX-License-Identifier: Apache-2.0

board:
  name: mkb_m0plus
  full_name: merkleboot simulated Cortex-M0+
  socs:
    - name: an383

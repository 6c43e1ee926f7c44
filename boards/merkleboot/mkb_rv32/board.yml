# SPDX-License-Identifier: Apache-2.0

board:
  name: mkb_rv32
  full_name: merkleboot simulated RV32
  socs:
    - name: neorv32

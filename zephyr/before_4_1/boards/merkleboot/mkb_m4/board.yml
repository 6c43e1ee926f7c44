# SPDX-License-Identifier: Apache-2.0

board:
  name: mkb_m4
  socs:
    - name: nrf52840

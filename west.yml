# SPDX-License-Identifier: Apache-2.0

manifest:
  self:
    path: merkleboot

  projects:
    - name: zephyr
      url: https://github.com/zephyrproject-rtos/zephyr
      revision: v4.3.0
      import:
        name-allowlist:
          - cmsis_6
          - hal_nordic
          - mbedtls
          - mcuboot
          - zcbor

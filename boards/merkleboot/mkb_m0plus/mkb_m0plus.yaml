# SPDX-License-Identifier: Apache-2.0

identifier: mkb_m0plus
name: merkleboot simulated Cortex-M0+
type: sim
arch: arm
ram: 256
flash: 1024
toolchain:
  - zephyr
  - gnuarmemb
  - cross-compile
simulation:
  - name: renode
    exec: renode

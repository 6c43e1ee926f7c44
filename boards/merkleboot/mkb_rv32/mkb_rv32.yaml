# SPDX-License-Identifier: Apache-2.0

identifier: mkb_rv32
name: merkleboot simulated RV32
type: sim
arch: riscv
ram: 256
flash: 1024
toolchain:
  - zephyr
  - cross-compile
simulation:
  - name: renode
    exec: renode

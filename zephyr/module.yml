# SPDX-License-Identifier: Apache-2.0

name: merkleboot
build:
  cmake: modules/merkleboot
  kconfig: modules/merkleboot/Kconfig
  sysbuild-cmake: modules/merkleboot/sysbuild
  sysbuild-kconfig: modules/merkleboot/sysbuild/Kconfig
  settings:
    module_ext_root: zephyr

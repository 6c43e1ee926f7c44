# SPDX-License-Identifier: Apache-2.0

# apps/stock_mcuboot, on unmodified MCUboot and on ours. TEST_COUNT is as in ../boot.
common:
  sysbuild: true
  timeout: 1800
  tags: merkleboot
  platform_allow: [mkb_m4]
  integration_platforms: [mkb_m4]
  harness: console
  harness_config:
    type: one_line
    regex: ["=== \\d+ passed in "]
tests:
  # In the release's default way to swap.
  merkleboot.stock.swap:
    tags: every_release
    extra_args:
      - TEST_COUNT=7
      - &key TEST_KEYS=lms-sha256_m24_h10_w2
      - &stock SB_EXTRA_CONF_FILE=../../../apps/stock_mcuboot/sysbuild.conf
  merkleboot.stock.move:
    extra_args:
      - TEST_COUNT=7
      - *key
      - *stock
      - SB_CONFIG_MCUBOOT_MODE_SWAP_USING_MOVE=y
      - CONFIG_IMG_ERASE_PROGRESSIVELY=y
      - CONFIG_MCUMGR_GRP_IMG_ALLOW_ERASE_PENDING=y
  merkleboot.stock.scratch:
    extra_args:
      - TEST_COUNT=8
      - *key
      - *stock
      - SB_CONFIG_MCUBOOT_MODE_SWAP_SCRATCH=y
  merkleboot.stock.overwrite:
    extra_args:
      - TEST_COUNT=7
      - *key
      - *stock
      - SB_CONFIG_MCUBOOT_MODE_OVERWRITE_ONLY=y
      - mcuboot_CONFIG_BOOT_BOOTSTRAP=y
  merkleboot.check.swap:
    tags: every_release
    extra_args:
      - TEST_COUNT=4
      - CONFIG_MERKLEBOOT_CHECK=y
      - TEST_KEYS=lms-sha256_m24_h10_w2,xmss-sha2_10_192,lms-sha256_m24_h5_w2
      - SB_CONFIG_TEST_KEY_COUNT=3
  merkleboot.check.encrypted:
    extra_args:
      - TEST_COUNT=4
      - CONFIG_MERKLEBOOT_CHECK=y
      - *key
      - SB_CONFIG_BOOT_SIGNATURE_TYPE_ECDSA_P256=y
      - SB_CONFIG_BOOT_ENCRYPTION=y
  merkleboot.check.sha512:
    extra_args:
      - TEST_COUNT=3
      - CONFIG_MERKLEBOOT_CHECK=y
      - *key
      - mcuboot_CONFIG_BOOT_IMG_HASH_ALG_SHA512=y
      - CONFIG_MCUBOOT_BOOTLOADER_USES_SHA512=y

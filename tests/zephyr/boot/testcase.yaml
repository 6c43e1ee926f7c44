# SPDX-License-Identifier: Apache-2.0

# TEST_COUNT is how many of the tests apply to a scenario. conftest.py fails any other number.
common:
  sysbuild: true
  timeout: 1800
tests:
  # In the release's default way: by offset from Zephyr 4.3, and before that by move.
  merkleboot.boot.swap:
    <<: &simulation
      tags: merkleboot
      platform_allow: [mkb_m4]
      integration_platforms: [mkb_m4]
      harness: console
      harness_config:
        type: one_line
        regex: ["=== \\d+ passed in "]
    tags: [merkleboot, every_release]
    extra_args: &swap
      - TEST_COUNT=10
      - mcuboot_CONFIG_MCUBOOT_DOWNGRADE_PREVENTION=y
      - boot_EXTRA_CONF_FILE=smp.conf
  merkleboot.boot.move:
    <<: *simulation
    extra_args: &move
      - TEST_COUNT=9
      - TEST_KEYS=lms-sha256_m24_h5_w2
      - SB_CONFIG_MCUBOOT_MODE_SWAP_USING_MOVE=y
      - mcuboot_CONFIG_MCUBOOT_DOWNGRADE_PREVENTION=y
  merkleboot.boot.measured:
    <<: *simulation
    extra_args: &measured
      - TEST_COUNT=6
      - TEST_KEYS=lms-sha256_m32_h10_w4
      - SB_CONFIG_TEST_OWN_PARTITIONS=n
      - CONFIG_TEST_FILLER=y
      - CONFIG_MERKLEBOOT_SIGN_EFFORT=27
  merkleboot.boot.scratch:
    <<: *simulation
    extra_args: &scratch
      - TEST_COUNT=8
      - TEST_KEYS=zots-sha256_m32_h5_z3_l64
      - SB_CONFIG_MCUBOOT_MODE_SWAP_SCRATCH=y
      - mcuboot_CONFIG_MCUBOOT_DOWNGRADE_PREVENTION=y
      - mcuboot_CONFIG_MERKLEBOOT_OPTIMIZE_SIZE=y
      - mcuboot_CONFIG_MERKLEBOOT_XMSS=n
      - mcuboot_CONFIG_MERKLEBOOT_LMS=n
  merkleboot.boot.overwrite:
    <<: *simulation
    extra_args: &overwrite
      - TEST_COUNT=6
      - TEST_KEYS=xmssmt-sha2_20/4_256
      - SB_CONFIG_MCUBOOT_MODE_OVERWRITE_ONLY=y
      - mcuboot_CONFIG_MCUBOOT_DOWNGRADE_PREVENTION=y
  merkleboot.boot.xip:
    <<: *simulation
    extra_args: &xip
      - TEST_COUNT=4
      - TEST_KEYS=xmss-sha2_10_192
      - SB_CONFIG_MCUBOOT_MODE_DIRECT_XIP=y
      - TEST_BACK_END=MBEDTLS
  merkleboot.boot.xip_revert:
    <<: *simulation
    extra_args: &xip_revert
      - TEST_COUNT=7
      - TEST_KEYS=lms-sha256_m24_h5_w2,lms-sha256_m24_h5_w2
      - SB_CONFIG_TEST_KEY_COUNT=2
      - SB_CONFIG_MCUBOOT_MODE_DIRECT_XIP_WITH_REVERT=y
  merkleboot.boot.recovery:
    <<: *simulation
    extra_args: &recovery
      - TEST_COUNT=5
      - TEST_KEYS=hss
      - SB_CONFIG_MCUBOOT_MODE_SINGLE_APP=y
      - mcuboot_CONFIG_MCUBOOT_SERIAL=y
      - mcuboot_CONFIG_BOOT_SERIAL_NO_APPLICATION=y
      - mcuboot_CONFIG_BOOT_SERIAL_ENTRANCE_GPIO=n
  merkleboot.boot.loader:
    <<: *simulation
    extra_args: &loader
      - TEST_COUNT=4
      - TEST_KEYS=lms-sha256_m24_h5_w2
      - SB_CONFIG_MCUBOOT_MODE_FIRMWARE_UPDATER=y
      - mcuboot_CONFIG_BOOT_FIRMWARE_LOADER_NO_APPLICATION=y
  merkleboot.boot.two_images:
    <<: *simulation
    tags: [merkleboot, every_release]
    extra_args: &two_images
      - TEST_COUNT=13
      - TEST_KEYS=lms-sha256_m24_h5_w2,zots-sha256_m32_h5_z2_l86,lms-sha256_m24_h5_w2
      - SB_CONFIG_TEST_KEY_COUNT=3
      - SB_CONFIG_TEST_BIND_KEYS=y
      - mcuboot_CONFIG_UPDATEABLE_IMAGE_NUMBER=2
      - mcuboot_CONFIG_GPIO=y
      - mcuboot_CONFIG_MCUBOOT_SERIAL=y
  merkleboot.boot.keys:
    <<: *simulation
    extra_args: &keys
      - TEST_COUNT=14
      - TEST_KEYS=xmss-sha2_10_256,lms-sha256_m24_h10_w2,xmssmt-sha2_20/4_192,hss,zots-sha256_m32_h5_z4_l52,gmss-m24-h4w2-h3w3,slh-dsa-sha2-128f,slh-dsa-sha2-128s
      - SB_CONFIG_TEST_KEY_COUNT=8
      - mcuboot_CONFIG_BOOT_FIH_PROFILE_MEDIUM=y
  merkleboot.boot.glitch:
    <<: *simulation
    extra_args:
      - TEST_COUNT=9
      - TEST_GLITCH=y
      - TEST_KEYS=lms-sha256_m24_h5_w2,lms-sha256_m24_h5_w2
      - SB_CONFIG_TEST_KEY_COUNT=2
      - mcuboot_CONFIG_BOOT_FIH_PROFILE_MEDIUM=y
  merkleboot.boot.p256_encrypted:
    <<: *simulation
    extra_args: &p256_encrypted
      - TEST_COUNT=9
      - TEST_KEYS=lms-sha256_m24_h5_w2
      - SB_CONFIG_BOOT_SIGNATURE_TYPE_ECDSA_P256=y
      - SB_CONFIG_BOOT_ENCRYPTION=y
  # MCUboot's own hash is PSA's here.
  merkleboot.boot.p256_psa:
    <<: *simulation
    extra_args:
      - TEST_COUNT=6
      - TEST_KEYS=lms-sha256_m24_h5_w2
      - SB_CONFIG_BOOT_SIGNATURE_TYPE_ECDSA_P256=y
      - SB_CONFIG_MCUBOOT_MODE_OVERWRITE_ONLY=y
      - mcuboot_CONFIG_BOOT_ECDSA_PSA=y
      - mcuboot_CONFIG_PSA_CRYPTO=y
      - mcuboot_CONFIG_ENTROPY_GENERATOR=y
      - mcuboot_CONFIG_MBEDTLS_ENABLE_HEAP=y
      - mcuboot_CONFIG_MBEDTLS_PSA_P256M_DRIVER_ENABLED=y
  merkleboot.boot.ed25519:
    <<: *simulation
    extra_args: &ed25519
      - TEST_COUNT=8
      - TEST_KEYS=lms-sha256_m24_h5_w2
      - SB_CONFIG_BOOT_SIGNATURE_TYPE_ED25519=y
      - mcuboot_CONFIG_BOOT_FIH_PROFILE_MEDIUM=y
  merkleboot.boot.rsa:
    <<: *simulation
    extra_args: &rsa
      - TEST_COUNT=8
      - TEST_KEYS=lms-sha256_m24_h5_w2
      - SB_CONFIG_BOOT_SIGNATURE_TYPE_RSA=y
  merkleboot.boot.ram_load:
    <<: *simulation
    extra_args:
      - TEST_COUNT=5
      - TEST_KEYS=lms-sha256_m24_h5_w2
      - SB_CONFIG_MCUBOOT_MODE_RAM_LOAD=y
      - boot_DTC_OVERLAY_FILE=upper_ram.overlay
      - mcuboot_CONFIG_SRAM_SIZE=64
      - mcuboot_CONFIG_BOOT_IMAGE_EXECUTABLE_RAM_START=0x20010000
      - mcuboot_CONFIG_BOOT_IMAGE_EXECUTABLE_RAM_SIZE=196608
  merkleboot.boot.sha384:
    <<: *simulation
    extra_args:
      - TEST_COUNT=6
      - TEST_KEYS=lms-sha256_m24_h5_w2
      - mcuboot_CONFIG_BOOT_IMG_HASH_ALG_SHA384=y
  merkleboot.boot.sha512:
    <<: *simulation
    extra_args:
      - TEST_COUNT=4
      - TEST_KEYS=xmss-sha2_10_256
      - SB_CONFIG_MCUBOOT_MODE_OVERWRITE_ONLY=y
      - mcuboot_CONFIG_BOOT_IMG_HASH_ALG_SHA512=y
  merkleboot.boot.ed25519_sha512:
    <<: *simulation
    extra_args:
      - TEST_COUNT=6
      - TEST_KEYS=lms-sha256_m24_h5_w2
      - SB_CONFIG_BOOT_SIGNATURE_TYPE_ED25519=y
      - SB_CONFIG_MCUBOOT_MODE_OVERWRITE_ONLY=y
      - mcuboot_CONFIG_BOOT_IMG_HASH_ALG_SHA512=y
  merkleboot.boot.external_slot:
    <<: *simulation
    extra_args:
      - TEST_COUNT=7
      - TEST_KEYS=lms-sha256_m24_h5_w2
      - TEST_EXTERNAL_SLOT=y

  # Other cores. TEST_KERNEL is for check_outputs.py. With build_on_all and --integration, the
  # Twister of 3.7 and 4.0 passes over a board that its release lacks.
  merkleboot.boot.m0plus:
    <<: *simulation
    build_on_all: true
    platform_allow: [mkb_m0plus]
    integration_platforms: [mkb_m0plus]
    extra_args:
      - TEST_COUNT=6
      - TEST_KEYS=lms-sha256_m32_h5_w4
      - TEST_KERNEL=armv6_m
      - mcuboot_CONFIG_ARM_MPU=y
  merkleboot.boot.m33:
    <<: *simulation
    build_on_all: true
    platform_allow: [mkb_m33]
    integration_platforms: [mkb_m33]
    extra_args:
      - TEST_COUNT=6
      - TEST_KEYS=xmss-sha2_10_256
      - TEST_KERNEL=cortex_m
      - mcuboot_CONFIG_ARM_MPU=y
  merkleboot.boot.rv32:
    <<: *simulation
    build_on_all: true
    platform_allow: [mkb_rv32]
    integration_platforms: [mkb_rv32]
    extra_args: [TEST_COUNT=5, TEST_KEYS=lms-sha256_m24_h5_w2, TEST_KERNEL=rv32]
  merkleboot.build.nordic:
    tags: merkleboot
    build_only: true
    build_on_all: true
    platform_allow: &nordic [nrf5340dk/nrf5340/cpuapp, nrf54l15dk/nrf54l15/cpuapp]
    integration_platforms: *nordic
    extra_args: [TEST_KEYS=lms-sha256_m24_h5_w2, TEST_KERNEL=cortex_m]

  # The same again, for --device-testing.
  merkleboot.device.swap:
    <<: &device
      tags: device
      platform_allow: [nrf52840dk/nrf52840, mkb_m4]
      harness: pytest
      harness_config:
        pytest_root: ["."]
    extra_args: *swap
  merkleboot.device.move: {<<: *device, extra_args: *move}
  merkleboot.device.measured: {<<: *device, extra_args: *measured}
  merkleboot.device.scratch: {<<: *device, extra_args: *scratch}
  merkleboot.device.overwrite: {<<: *device, extra_args: *overwrite}
  merkleboot.device.xip: {<<: *device, extra_args: *xip}
  merkleboot.device.xip_revert: {<<: *device, extra_args: *xip_revert}
  merkleboot.device.recovery: {<<: *device, extra_args: *recovery}
  merkleboot.device.loader: {<<: *device, extra_args: *loader}
  merkleboot.device.two_images: {<<: *device, extra_args: *two_images}
  merkleboot.device.keys: {<<: *device, extra_args: *keys}
  merkleboot.device.p256_encrypted: {<<: *device, extra_args: *p256_encrypted}
  merkleboot.device.ed25519: {<<: *device, extra_args: *ed25519}
  merkleboot.device.rsa: {<<: *device, extra_args: *rsa}

# SPDX-License-Identifier: Apache-2.0

common:
  tags: merkleboot
  timeout: 600
tests:
  merkleboot.signer.default:
    platform_allow: [native_sim, mkb_m4]
    integration_platforms: [native_sim, mkb_m4]
  merkleboot.signer.small_on_other_flash:
    platform_allow: [native_sim]
    integration_platforms: [native_sim]
    extra_dtc_overlay_files: [app.overlay, other_flash.overlay]
    extra_configs:
      - CONFIG_FLASH_SIMULATOR_DOUBLE_WRITES=n
      - CONFIG_MERKLEBOOT_OPTIMIZE_SIZE=y
      - CONFIG_MERKLEBOOT_SIGNER_WORK_QUEUE=n
      - CONFIG_MERKLEBOOT_XMSS=n
      - CONFIG_MERKLEBOOT_ZOTS=n
  merkleboot.signer.no_erase_and_no_entropy_device:
    platform_allow: [native_sim]
    integration_platforms: [native_sim]
    extra_dtc_overlay_files: [app.overlay, rram.overlay]
    extra_configs:
      - CONFIG_FLASH_SIMULATOR_EXPLICIT_ERASE=n
      - CONFIG_ENTROPY_GENERATOR=n
      - CONFIG_PSA_CRYPTO=y
      - CONFIG_PSA_CRYPTO_PROVIDER_CUSTOM=y
  merkleboot.signer.sealed:
    platform_allow: [native_sim]
    integration_platforms: [native_sim]
    extra_configs:
      - CONFIG_MERKLEBOOT_SIGNER_SEAL=y
      - CONFIG_MERKLEBOOT_SIGNER_ENTROPY_PSA=y
      - CONFIG_MBEDTLS=y
      - CONFIG_MBEDTLS_PSA_CRYPTO_C=y

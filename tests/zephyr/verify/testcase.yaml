# SPDX-License-Identifier: Apache-2.0

common:
  tags: merkleboot
  platform_allow: [native_sim, mkb_m4, nrf52840dk/nrf52840]
  integration_platforms: [native_sim, mkb_m4]
  timeout: 900
tests:
  # The assembly on mkb_m4, portable C on native_sim.
  merkleboot.verify.default: {}
  merkleboot.verify.small:
    extra_configs:
      - CONFIG_MERKLEBOOT_OPTIMIZE_SIZE=y
  merkleboot.verify.mbedtls:
    extra_configs:
      - CONFIG_MERKLEBOOT_SHA256_MBEDTLS=y
  merkleboot.verify.psa:
    extra_configs:
      - CONFIG_MERKLEBOOT_SHA256_PSA=y
      - CONFIG_MBEDTLS_PSA_CRYPTO_EXTERNAL_RNG=y
      - CONFIG_ENTROPY_GENERATOR=y

# SPDX-License-Identifier: Apache-2.0

common:
  tags: merkleboot
  sysbuild: true
tests:
  merkleboot.attest.renode: &simulation
    tags: every_release
    platform_allow: [mkb_m4]
    integration_platforms: [mkb_m4]
    timeout: 1800
    harness: console
    harness_config:
      type: one_line
      regex:
        - "=== \\d+ passed in "
  merkleboot.attest.sealed_and_measured:
    <<: *simulation
    tags: []
    extra_args: [SB_CONFIG_TEST_SEALED_AND_MEASURED=y]
  merkleboot.attest.nrf52840dk:
    platform_allow: [nrf52840dk/nrf52840]
    build_only: true

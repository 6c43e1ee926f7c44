# SPDX-License-Identifier: Apache-2.0

name: Portable tier

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  portable:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      # The tests of code size hold for this release's cross compilers.
      image: debian:12
      # LeakSanitizer needs ptrace, and the tests that kill a signer need its children reaped.
      options: --init --cap-add SYS_PTRACE
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: .ci/run
        env:
          # The public vectors are not in the repository, so their tests may skip.
          MERKLEBOOT_VECTORS_OPTIONAL: "1"

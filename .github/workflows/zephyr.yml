# SPDX-License-Identifier: Apache-2.0

name: Zephyr tier

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  zephyr:
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    container:
      image: debian:12
      options: --init
    strategy:
      fail-fast: false
      matrix:
        include:
          - {release: v3.7.1, boards: zephyr/before_4_1/boards, tag: every_release}
          - {release: v4.0.0, boards: zephyr/before_4_1/boards, tag: every_release}
          - {release: v4.2.0, boards: boards, tag: every_release}
          - {release: v4.3.0, boards: boards, tag: merkleboot}
    defaults:
      run:
        shell: bash
    env:
      RELEASE: ${{ matrix.release }}
      BOARDS: merkleboot/${{ matrix.boards }}
      TAG: ${{ matrix.tag }}
      ZEPHYR_TOOLCHAIN_VARIANT: cross-compile
      CROSS_COMPILE: /usr/bin/arm-none-eabi-
    steps:
      - name: Install Zephyr's host tools
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates cmake device-tree-compiler \
            file g++-multilib gcc-multilib git gperf ninja-build \
            gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf libp11-kit-dev
      - uses: actions/checkout@v5
        with:
          path: merkleboot
          persist-credentials: false
      - name: Install the cross compiler, Renode and west
        run: |
          merkleboot/tools/run install
          python3 -m venv .venv
          .venv/bin/pip install west
          printf '%s\n' "$PWD/merkleboot/.cache/bin" "$PWD/.venv/bin" >>"$GITHUB_PATH"
      - name: Make the workspace with this release of Zephyr
        run: |
          sed -i "s/revision: v[0-9.]*$/revision: $RELEASE/" merkleboot/west.yml
          # Older releases need these too. West passes over a name that a release lacks.
          sed -i 's/^\( *- \)mcuboot$/&\n\1cmsis\n\1tinycrypt/' merkleboot/west.yml
          west init -l merkleboot
          west update --narrow --fetch-opt=--depth=1
          test "$(west list zephyr -f '{url} {revision}')" = \
            "https://github.com/zephyrproject-rtos/zephyr $RELEASE"
          pip install -r zephyr/scripts/requirements.txt \
            -r merkleboot/tests/zephyr/requirements.txt './merkleboot[pkcs11]'
      - name: Twister
        run: |
          west twister -A "$BOARDS" -T merkleboot/tests/zephyr -T merkleboot/apps --integration \
            -t "$TAG" --force-toolchain --inline-logs
      - name: west build
        run: pytest merkleboot/tests/zephyr/west
      - uses: actions/upload-artifact@v5
        if: failure()
        with:
          name: twister-${{ matrix.release }}
          path: |
            twister-out/twister.json
            twister-out/**/*.log

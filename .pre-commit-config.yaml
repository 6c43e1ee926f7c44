# SPDX-License-Identifier: Apache-2.0
#
# The quick part of `tools/run lint`, with the programs that it installs. Run that once first.

repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .cache/venv/bin/ruff check --fix --force-exclude
        language: system
        types_or: [python, pyi]
      - id: ruff-format
        name: ruff format
        entry: .cache/venv/bin/ruff format --force-exclude
        language: system
        types_or: [python, pyi]
      - id: clang-format
        name: clang-format
        entry: .cache/venv/bin/clang-format -i
        language: system
        files: \.[ch]$
      - id: key-files
        name: no key files
        entry: A key file that is restored from git signs twice with one leaf.
        language: fail
        files: (?i)\.key$
        exclude: ^tests/fixtures/

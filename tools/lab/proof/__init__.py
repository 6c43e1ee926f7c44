# SPDX-License-Identifier: Apache-2.0
"""Proofs about the C, with Frama-C. docs/internals/assurance.md says what they show."""

# SPDX-License-Identifier: Apache-2.0
"""The simulators, Renode and simavr, and the boards that run in them."""

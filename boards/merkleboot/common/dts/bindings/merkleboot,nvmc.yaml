# SPDX-License-Identifier: Apache-2.0

description: The flash controller of merkleboot's simulated boards

compatible: "merkleboot,nvmc"

include: flash-controller.yaml

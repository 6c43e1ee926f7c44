# SPDX-License-Identifier: Apache-2.0

# In the core's library, to share its choice of SHA-256.
merkleboot_sources(sources signer)
target_sources(merkleboot PRIVATE ${sources} zephyr_flash.c zephyr_signer.c)
target_sources_ifdef(CONFIG_MERKLEBOOT_SIGNER_GENERATE merkleboot PRIVATE zephyr_generate.c)

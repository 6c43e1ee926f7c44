# SPDX-License-Identifier: Apache-2.0
"""The list of proofs. Each takes real code for its own layer, and models for the one below."""

from dataclasses import replace

from .frama_c import WP, Proof


def returns(functions: str) -> tuple[str, ...]:
    """Keep paths apart as they leave these functions."""
    return ("-eva-split-return-function", ",".join(f"{name}:full" for name in functions.split()))


BY_FAILURE = ("-eva-partition-value", "read_failed")
BY_PROGRESS = ("-eva-partition-value", "read_failed,has_hashed")
BY_RESULT = (*BY_FAILURE, "-eva-split-return", "full")
WORDS = {"mkb_get_words mkb_put_words mkb_copy_words mkb_zero_words mkb_copy": 70}
PARSER = {"read_prefix next_tlv mkb_tlv_open mkb_tlv_next": 20}
LIBRARY = ("MKB_SHA256_PSA",)

COMPRESS = Proof(
    "compress", "hash/constants.c hash/compress_generic.c hash/compress_portable.c", WORDS
)
BYTES = Proof("bytes", paths={"mkb_copy": 130})
HASHES = [
    BYTES,
    replace(BYTES, defines=("MKB_UNALIGNED_WORDS",)),
    COMPRESS,
    replace(COMPRESS, defines=("MKB_SMALL",)),
    Proof(
        "hash",
        "hash/constants.c",
        WORDS | {"mkb_sha256_last_block mkb_sha256_update mkb_sha256_compress_blocks": 10},
    ),
    Proof(
        "stream",
        options=("-wp-rte", "-wp-fct", "mkb_sha256_update,mkb_sha256_compress_blocks"),
        annotations={
            ("hash/sha256.c", "while (size > 0)"): r"""
                loop assigns data, size, sha->blocks, sha->pending_size;
                loop invariant sha->pending_size < 64 && \valid_read(data + (0 .. size - 1));""",
            ("hash/compress.h", "do {"): r"""
                loop assigns blocks, count;
                loop invariant count >= 1 && \valid_read(blocks + (0 .. 64 * count - 1));""",
        },
        engine=WP,
    ),
]

LMS = "verify/lms_*.c verify/verdict.c hash/constants.c"
LMS_KEY = "parse parse_gmss mkb_lms_parse_key mkb_lms_load_key"
LMS_PATHS = WORDS | {f"{LMS_KEY} mkb_lms_verify set_parameters convert next_digit": 40}
LMS_OPTIONS = (*BY_PROGRESS, *returns(LMS_KEY))
# Their code differs on a library's SHA-256.
ON_EITHER_HASH = [
    Proof("lms", LMS, LMS_PATHS, LMS_OPTIONS),
    Proof("zots", f"{LMS} verify/zots.c", LMS_PATHS, LMS_OPTIONS),
    Proof(
        "slh_dsa",
        "verify/slh_dsa*.c verify/xmss.c verify/verdict.c hash/constants.c",
        WORDS | {"mkb_slh_dsa_choose check_signature verify": 4},
        BY_FAILURE,
    ),
]
XMSS_HASH = "verify/xmss_hash_*.c hash/constants.c"
VERIFIERS = [
    Proof(
        "xmss",
        "verify/xmss.c verify/verdict.c",
        WORDS
        | {"mkb_xmss_parse_key mkb_xmss_start_message mkb_xmss_ltree_add digest_message": 20}
        | {"check_signature": 2},
        BY_PROGRESS,
        annotations={
            ("verify/xmss.c", "for (unsigned int chain = 0; chain < mkb_"): "loop unroll 67;"
        },
    ),
    Proof("xmss_hash", XMSS_HASH, WORDS | {"mask_children": 40}),
    Proof("xmss_hash", XMSS_HASH, WORDS | {"masked_hash": 40}, defines=LIBRARY),
    *ON_EITHER_HASH,
    *(replace(proof, defines=LIBRARY) for proof in ON_EITHER_HASH),
    Proof(
        "hss",
        LMS,
        {
            f"{LMS_KEY} set_parameters parse_any_key parse_key load_key": 20,
            "read_field verify_tree verify_signed_public_key": 20,
            "verify_hss": 2000,
        },
        BY_RESULT,
    ),
    Proof("source", "verify/verify.c"),
]

POLICY = "image/policy.c"
TLV_LOOP = "while (result == MKB_OK && tlv.next != tlv.end) {\n\t\t"
INLINED = (
    "mask_of,copy_source,skip,mkb_image_hashed_size,"
    "mkb_lms_key_size,mkb_lms_load_key,mkb_ots_chains"
)
IMAGES = [
    Proof(
        "policy",
        f"{POLICY} verify/verdict.c",
        PARSER | {"select_signature take_counter mkb_policy_verify": 200},
        BY_RESULT,
    ),
    Proof(
        "boot",
        "image/boot.c image/revocation.c image/upgrade.c image/compressed.c image/ram.c "
        "image/blame.c image/image.c image/placement.c verify/verdict.c",
        PARSER
        | {
            "mkb_revocation_record mkb_wipe": 40,
            "mkb_ram_find_copy mkb_ram_verify mkb_is_ok mkb_image_verify mkb_image_digest": 10,
        },
        BY_RESULT,
        annotations={
            ("image/image.c", "if (!mkb_source_read(slot, position"): "split size;",
            ("image/image.c", "position += (mkb"): "merge size;",
        },
    ),
    Proof(
        "bounds",
        options=(
            *("-inline-calls", INLINED, "-remove-inlined", INLINED),
            *("-kernel-warn-key", "inline=inactive"),
            *("-wp-skip-fct", "mkb_read_memory,mkb_verify,mkb_result_text,mkb_lms_chain"),
        ),
        annotations={
            (POLICY, "for (size_t i = 0; i < table->count"): "loop assigns i, *found;",
            (POLICY, "for (uint32_t position"): "loop assigns position, summary->claims.revokes;",
            (POLICY, "for (size_t i = 0; i < signer"): "loop assigns i, mask;",
            (POLICY, f"{TLV_LOOP}result"): "loop assigns result, tlv, summary->claims.revokes;",
            (POLICY, f"{TLV_LOOP}size_t"): """
                loop assigns result, tlv, has_digest, *summary;
                loop invariant result == MKB_OK ==> IN_AREA(&tlv, slot) && IS_SOUND(summary);""",
            (
                "image/image.c",
                "while (position",
            ): "loop assigns position, result, buffer[0 .. 255];",
            ("verify/lms.c", "for (; links"): """
                loop assigns links, unverified, key, rest, keys[0][0 .. 55], keys[1][0 .. 55];
                loop invariant in_slot(&rest);""",
        },
        engine=WP,
    ),
]

MOUNT = Proof(
    "mount",
    "store/*.c",
    {
        "mkb_copy mkb_sectors_write": 140,
        "mkb_sectors_read mkb_mark_set mkb_header_read mkb_mark_read mkb_count_add": 40,
        "share stored_before read_state mkb_journal_load": 40,
        "find_note mkb_journal_read_note mkb_journal_write_note": 10,
    },
    BY_RESULT,
    annotations={
        ("store/journal.c", "if (kind == MKB_HEADER_BLANK)"): "split kind;",
        ("store/checkpoint.c", "for (unsigned int i = 0; i < sectors->count"): "loop unroll 33;",
        ("store/checkpoint.c", "const unsigned int sector = run->sector"): "split position;",
        ("store/sectors.c", "while (size > 0)"): "loop unroll 33;",
        ("store/journal.c", "if (found.header.omitted >"): "split found.header.omitted;",
        ("store/journal.c", "adopt(journal, &sectors, &found"): "merge found.header.omitted;",
    },
)

PROOFS = [
    replace(proof, int_bits=bits)
    for proof in (*VERIFIERS, *IMAGES, MOUNT, *HASHES)
    for bits in (32, 16)
]

# SPDX-License-Identifier: Apache-2.0
"""What MCUboot's Zephyr build adds to its source for the modes beyond plain upgrades."""

import subprocess
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from lab import firmware

HERE = Path(__file__).parent
SHA512 = firmware.CORE / "mcuboot/sha512"
VARIANTS = {
    "ram": ["BOOT_RAM_LOAD"],
    "counter": ["BOOT_UPGRADE_ONLY", "MCUBOOT_HW_DOWNGRADE_PREVENTION"],
    "sha384": ["BOOT_UPGRADE_ONLY", "BOOT_IMG_HASH_ALG_SHA384"],
    "sha512": ["BOOT_UPGRADE_ONLY", "BOOT_IMG_HASH_ALG_SHA512"],
    "decompress": ["BOOT_UPGRADE_ONLY", "BOOT_DECOMPRESSION"],
}
CLASSICAL_KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))
CLASSICAL_PUBLIC = CLASSICAL_KEY.public_key().public_bytes(
    Encoding.DER, PublicFormat.SubjectPublicKeyInfo
)


def is_possible(mode, mcuboot):
    if mcuboot is None:
        return not mode.startswith("sha")
    return mode != "decompress" or (mcuboot / "boot/zephyr/decompression.c").exists()


def arguments(mode, mcuboot, folder):
    """Return the compiler's, which include image_validate.c or a copy of it in `folder`."""
    sources, sha512 = mcuboot / "boot/bootutil/src", mcuboot / "ext/tinycrypt-sha512/lib"
    tinycrypt = [f"-I{sha512 / 'include'}", sha512 / "source/sha512.c"]
    copy = folder / f"image_validate_{mode}.c"
    if mode.startswith("sha"):
        script = folder / "widen.cmake"
        script.write_text(
            f'include("{SHA512}/widen.cmake")\nmerkleboot_widen_digest_buffer("{copy}" "{mcuboot}")'
        )
        subprocess.run(["cmake", "-P", script], cwd=folder, check=True)
        return [f"-I{SHA512}", copy, *tinycrypt]
    if mode == "decompress":
        # It takes size_t for the 32 bits of a TLV.
        text = (sources / "image_validate.c").read_text()
        copy.write_text(text.replace("sizeof(size_t)", "sizeof(uint32_t)") + _classical_key())
        return [
            *("-DMCUBOOT_SIGN_ED25519", "-DMCUBOOT_KEY_IMPORT_BYPASS_ASN", f"-I{sources}"),
            *(f"-I{HERE / 'decompressor'}", "-idirafter", mcuboot / "boot/zephyr/include"),
            *(copy, sources / "image_ed25519.c", mcuboot / "ext/fiat/src/curve25519.c", *tinycrypt),
            *(mcuboot / "boot/zephyr/decompression.c", HERE / "decompressor/liblzma.c"),
            "-DCONFIG_MCUBOOT_MCUBOOT_IMAGE_NUMBER=-1",
            "-DCONFIG_NCS_MCUBOOT_IMG_VALIDATE_ATTEMPT_COUNT=1",
            *("-Wl,--no-as-needed", "-llzma", "-fno-sanitize=shift"),
        ]
    return [sources / "image_validate.c", *(sources.glob("ram_load.c") if mode == "ram" else [])]


def _classical_key():
    return f"""
        static const uint8_t der[] = {{{", ".join(map(str, CLASSICAL_PUBLIC))}}};
        static const unsigned int der_size = sizeof(der);
        const struct bootutil_key bootutil_keys[] = {{{{der, &der_size}}}};
        const int bootutil_key_cnt = 1;
    """

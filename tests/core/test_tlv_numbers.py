# SPDX-License-Identifier: Apache-2.0
"""The tool and the C core agree on the type of each TLV."""

import subprocess

from lab import sources
from merkleboot.image import mcuboot
from merkleboot.schemes.keytypes import SCHEMES


def test_numbers_are_those_of_the_c_header():
    numbers = [
        *((scheme.tlv_name, scheme.tlv) for scheme in SCHEMES),
        *((name.upper(), number) for number, name in mcuboot.DIGEST_TLVS.items()),
        ("KEYHASH", mcuboot.TLV_KEYHASH),
        ("PUBKEY", mcuboot.TLV_PUBKEY),
        ("REVOKE", mcuboot.TLV_REVOKE),
        ("FIRST_WRAPPED_KEY", mcuboot.TLVS_WRAPPED_KEY[0]),
        ("LAST_WRAPPED_KEY", mcuboot.TLVS_WRAPPED_KEY[-1]),
    ]
    program = '#include "verify/tlv.h"\n' + "".join(
        f'_Static_assert(MKB_TLV_{name} == {number}, "{name}");\n' for name, number in numbers
    )
    folders = (f"-I{sources.CORE}", f"-I{sources.CORE / 'include'}")
    command = ["gcc", "-fsyntax-only", *folders, "-xc", "-"]
    subprocess.run(command, input=program, text=True, check=True)

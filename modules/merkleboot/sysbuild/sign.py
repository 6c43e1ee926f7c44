#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0
"""Stands in for imgtool in the signing step: sign.py sign [OPTION...] IN OUT

sign.cmake copies this file into the build, beside sign.txt. That has a value a line: an input,
the one to use in its place, the bytes that must stay free of --slot-size, for our key and for the
classical one the .config that names its outside signer or nothing, and the command's words.
The call for the plain image is left in call.json, for record.py.
"""

import json
import re
import subprocess
import sys
from pathlib import Path


def delegate(words: list[str], config: str, option: str) -> None:
    """Replace --key and its public key with the command or token that the option names."""
    if not config:
        return
    text = Path(config).read_text(encoding="utf-8")
    (quoted,) = re.findall(rf'^SB_CONFIG_{option}="(.*)"$', text, re.MULTILINE)
    signer = re.sub(r"\\(.)", r"\1", quoted).strip()
    at = next((at for at, word in enumerate(words) if word in ("--key", "-k")), None)
    if at is None:
        sys.exit(f"merkleboot: SB_CONFIG_{option} is set, but the build has no such key")
    is_token = signer.lower().startswith("pkcs11:")
    words[at : at + 2] = ["--key", signer] if is_token else ["--signer", words[at + 1], signer]


def main() -> int:
    _, _verb, *options, source, output = sys.argv
    settings = Path(__file__).with_name("sign.txt").read_text(encoding="utf-8")
    replaced, replacement, reserved, ours, classical, *command = settings.splitlines()
    if Path(source) == Path(replaced):
        source = replacement
    if int(reserved):
        slot_size = int(options[options.index("--slot-size") + 1], 0)
        command += ["--max-size", str(slot_size - int(reserved))]
    if not re.search(r"\.(slot1|confirmed|encrypted)\.", Path(output).name):
        call = {
            "options": options,
            "output": str(Path(output).resolve()),
            "folder": str(Path.cwd()),
        }
        Path(__file__).with_name("call.json").write_text(json.dumps(call))
    delegate(command, ours, "MERKLEBOOT_SIGN_WITH")
    delegate(options, classical, "MERKLEBOOT_CLASSICAL_SIGN_WITH")
    # If signing fails, the last build's image must not pass for this one's.
    Path(output).unlink(missing_ok=True)
    return subprocess.call([*command, *options, source, output])


if __name__ == "__main__":
    sys.exit(main())

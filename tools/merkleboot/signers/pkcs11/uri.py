# SPDX-License-Identifier: Apache-2.0
"""The PKCS #11 URI of RFC 7512.

No error quotes any of it: where a PIN has a separator that is not escaped, any part may be PIN.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote, unquote_to_bytes

from ...errors import MerklebootError, PassphraseError, UsageError
from ...plumbing import files

SCHEME = "pkcs11:"
# Section 2.3. These choose the token and the key.
PATH_ATTRIBUTES = (
    *("library-description", "library-manufacturer", "library-version"),
    *("slot-description", "slot-id", "slot-manufacturer"),
    *("manufacturer", "model", "serial", "token"),
    *("id", "object", "type"),
)
# Other tools take these in the path too.
QUERY_ATTRIBUTES = ("module-name", "module-path", "pin-source", "pin-value")


def is_uri(text: str) -> bool:
    return text[: len(SCHEME)].lower() == SCHEME


@dataclass(frozen=True)
class TokenUri:
    # The path's attributes, in the order given.
    selectors: tuple[tuple[str, bytes], ...]
    module: str
    pin_file: Path | None
    pin_value: str | None = field(repr=False)

    def __str__(self) -> str:
        return SCHEME + ";".join(f"{name}={quote(value, '')}" for name, value in self.selectors)

    def pin(self) -> str | None:
        if self.pin_file is None:
            return self.pin_value
        try:
            # Unlike read_lines(), keep the spaces that a PIN may start or end with.
            text = files.read(self.pin_file, files.MIB).decode("utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "not in UTF-8"
            raise PassphraseError(f"{self}: cannot read its pin-source: {cause}") from None
        return re.split("[\r\n]", text)[0]


def _refusal(cause: str) -> MerklebootError:
    return UsageError(f"the PKCS #11 URI {cause}")


def _attributes(text: str) -> dict[str, bytes]:
    path, _, query = text[len(SCHEME) :].partition("?")
    found: dict[str, bytes] = {}
    if re.search("%(?![0-9A-Fa-f]{2})", text):
        raise _refusal("has a % without two hexadecimal digits; write % itself as %25")
    for parts, known in (
        (path.split(";"), PATH_ATTRIBUTES + QUERY_ATTRIBUTES),
        (query.split("&"), QUERY_ATTRIBUTES),
    ):
        for name, equals, value in (part.partition("=") for part in parts if part):
            if not equals or (name := name.strip().lower()) not in known:
                raise _refusal(
                    "has an attribute that RFC 7512 does not have there; the form is"
                    " pkcs11:token=T;object=O?module-path=M&pin-source=F"
                )
            if name != "pin-value" and re.search("(?i)pin-value=", value):
                raise _refusal("must separate attributes by ; before its ?, and by & after it")
            if name in found:
                raise _refusal(f"gives {name} twice")
            found[name] = unquote_to_bytes(value.encode(errors="surrogateescape"))
    return found


def parse(text: str) -> TokenUri:
    found = _attributes(text)
    try:
        query = {name: found.pop(name).decode() for name in QUERY_ATTRIBUTES if name in found}
        texts = {name: value.decode() for name, value in found.items() if name != "id"}
    except UnicodeDecodeError:
        raise _refusal("has a value that is not UTF-8") from None
    if any("\0" in value for value in query.values()):
        raise _refusal("has a null character")
    if not query.get("module-path"):
        raise _refusal("needs ?module-path=, with the token's library; in a shell, quote the URI")
    if "pin-source" in query and "pin-value" in query:
        raise _refusal("gives both pin-source and pin-value")
    if texts.get("type", "private").lower() not in ("private", "public"):
        raise _refusal("names an object that is neither a private nor a public key")
    if not re.fullmatch("[0-9]{1,20}", texts.get("slot-id", "0")):
        raise _refusal("has a slot-id that is not a decimal number")
    source = query.get("pin-source")
    if source is not None and source.lower().startswith("file:"):
        source = unquote(re.sub("(?i)^file:(//(localhost)?(?=/))?", "", source))
    pin_file = None if source is None else Path(source)
    return TokenUri(tuple(found.items()), query["module-path"], pin_file, query.get("pin-value"))

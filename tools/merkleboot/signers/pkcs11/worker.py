# SPDX-License-Identifier: Apache-2.0
"""One session with a token, as a program: a vendor's library may hang, crash or print.

Standard input has a line of JSON, and then any message to sign. Standard output gets one object,
which has "error" after a failure. Bytes are in hexadecimal. Nothing of merkleboot is imported, so
that this starts quickly and loads no OpenSSL that the library might not agree with.
"""

import json
import os
import re
import struct
import sys
from contextlib import ExitStack, suppress
from typing import Any

import pkcs11
from pkcs11 import MGF, Attribute, Mechanism, ObjectClass, TokenFlag
from pkcs11.attributes import AttributeMapper, handle_bytes, handle_ulong

# From PKCS #11 3.2's header. The binding has no names for these.
CKA_HSS_LMS_TYPES = 0x61A
CKA_HSS_KEYS_REMAINING = 0x61C
CKR_KEY_EXHAUSTED = 0x203
# Each key type's CKK_ number, with its name and its CKM_ number.
KEY_TYPES = {
    0x00: ("rsa", 0x000D),
    0x03: ("ec", 0x1041),
    0x40: ("edwards", 0x1057),
    0x46: ("hss", 0x4033),
    0x47: ("xmss", 0x4036),
    0x48: ("xmssmt", 0x4037),
    0x4B: ("slh-dsa", 0x002E),
}
PUBLIC_ATTRIBUTES = {
    "rsa": ("MODULUS", "PUBLIC_EXPONENT"),
    "ec": ("EC_PARAMS", "EC_POINT"),
    "edwards": ("EC_PARAMS", "EC_POINT"),
    "slh-dsa": ("PARAMETER_SET", "VALUE"),
}
# MCUboot's RSA-PSS: the hash, the mask function and the salt's size.
PSS = (Mechanism.SHA256, MGF.SHA256, 32)

Fields = dict[str, Any]


class RefusalError(Exception):
    def __init__(self, cause: str, kind: str = "other") -> None:
        super().__init__(cause)
        self.kind = kind


def find_token(library: Any, wanted: dict[str, bytes]) -> Any:
    texts = {name: value.decode() for name, value in wanted.items() if name != "id"}
    if "slot-id" in texts:
        texts["slot-id"] = str(int(texts["slot-id"]))
    if "." not in texts.get("library-version", "."):
        texts["library-version"] += ".0"
    found = []
    for slot in library.get_slots(token_present=True):
        try:
            token = slot.get_token()
        except (pkcs11.TokenNotPresent, pkcs11.TokenNotRecognised):
            continue
        facts = {
            "library-description": library.library_description,
            "library-manufacturer": library.manufacturer_id,
            "library-version": "{}.{}".format(*library.library_version),
            "slot-description": slot.slot_description,
            "slot-id": str(slot.slot_id),
            "slot-manufacturer": slot.manufacturer_id,
            "manufacturer": token.manufacturer_id,
            "model": token.model,
            "serial": token.serial.decode(errors="replace").rstrip("\0"),
            "token": token.label,
        }
        is_meant = all(texts.get(name, fact) == fact for name, fact in facts.items())
        if is_meant and token.flags & TokenFlag.TOKEN_INITIALIZED:
            found.append(token)
    if len(found) != 1:
        # Trying each would count a wrong PIN against the others.
        raise RefusalError(
            f"{len(found)} tokens match; name one by token= or serial="
            if found
            else "no such token is present"
        )
    return found[0]


def open_session(token: Any, pin: str | None, logs_in: bool) -> Any:
    mapper: Any = AttributeMapper()
    mapper.register_handler(Attribute.KEY_TYPE, *handle_ulong)
    mapper.register_handler(CKA_HSS_KEYS_REMAINING, *handle_ulong)
    mapper.register_handler(CKA_HSS_LMS_TYPES, *handle_bytes)
    if not logs_in:
        return token.open(attribute_mapper=mapper)
    credential: Any = pin
    if pin is None and token.flags & TokenFlag.PROTECTED_AUTHENTICATION_PATH:
        credential = pkcs11.PROTECTED_AUTH
    elif pin is None and token.flags & TokenFlag.LOGIN_REQUIRED:
        raise RefusalError("needs a PIN", "no pin")
    # A stateful signature changes its key object.
    may_write = not token.flags & TokenFlag.WRITE_PROTECTED
    return token.open(rw=may_write, user_pin=credential, attribute_mapper=mapper)


def find_key(session: Any, kind: ObjectClass, wanted: dict[str, bytes]) -> Any:
    template: dict[Attribute, Any] = {Attribute.CLASS: kind}
    if "object" in wanted:
        template[Attribute.LABEL] = wanted["object"].decode()
    if "id" in wanted:
        template[Attribute.ID] = wanted["id"]
    found = list(session.get_objects(template))
    if len(found) > 1:
        raise RefusalError(f"{len(found)} keys match; name one by object= or id=")
    return found[0] if found else None


def optional(key: Any, attribute: int) -> Any:
    try:
        return key[attribute]
    except (pkcs11.AttributeTypeInvalid, pkcs11.AttributeSensitive):
        return None


def type_of(key: Any) -> tuple[str, int]:
    if (number := key[Attribute.KEY_TYPE]) not in KEY_TYPES:
        raise RefusalError(f"its key type, {number:#x}, is not one that signs MCUboot's images")
    return KEY_TYPES[number]


def private_key(session: Any, wanted: dict[str, bytes]) -> Any:
    if (key := find_key(session, ObjectClass.PRIVATE_KEY, wanted)) is None:
        raise RefusalError("the token has no such private key")
    return key


def read_public(session: Any, wanted: dict[str, bytes], is_logged_in: bool) -> Fields:
    key = find_key(session, ObjectClass.PUBLIC_KEY, wanted)
    if key is None and not is_logged_in:
        raise RefusalError("shows no such public key before a login", "hidden")
    # The two halves of a pair share an id, and not always a label.
    if key is None and (pair := optional(private_key(session, wanted), Attribute.ID)):
        key = find_key(session, ObjectClass.PUBLIC_KEY, {"id": pair})
    if key is None:
        raise RefusalError("the token has no public key object for this private key")
    name, _ = type_of(key)
    values = {each: key[Attribute[each]] for each in PUBLIC_ATTRIBUTES.get(name, ("VALUE",))}
    return {"type": name, **values}


def read_count(key: Any) -> Fields:
    name, _ = type_of(key)
    if name not in ("hss", "xmss", "xmssmt"):
        return {"type": name}
    # Version 3.2 defines the count only for HSS, so an XMSS key may lack it.
    trees = optional(key, CKA_HSS_LMS_TYPES) if name == "hss" else None
    return {
        "type": name,
        "remaining": optional(key, CKA_HSS_KEYS_REMAINING),
        "trees": [number for (number,) in struct.iter_unpack("L", trees or b"")],
    }


def sign(key: Any, message: bytes, pin: str | None) -> Fields:
    name, number = type_of(key)
    signature = key.sign(
        message,
        # The binding insists on its own enumeration, which lacks the hash-based mechanisms.
        mechanism=int.__new__(Mechanism, number),
        mechanism_param=PSS if name == "rsa" else None,
        pin=pin if optional(key, Attribute.ALWAYS_AUTHENTICATE) else None,
    )
    return {"signature": signature}


def serve(request: Fields, message: bytes, cleanup: ExitStack) -> Fields:
    wanted = {name: bytes.fromhex(value) for name, value in request["selectors"].items()}
    library = pkcs11.lib(request["module"])
    cleanup.callback(library.finalize)
    session = open_session(find_token(library, wanted), request["pin"], request["login"])
    cleanup.callback(session.close)
    if request["action"] == "public":
        return read_public(session, wanted, request["login"])
    key = private_key(session, wanted)
    if not isinstance(key, pkcs11.SignMixin):
        raise RefusalError("the token does not allow this key to sign")
    return read_count(key) if request["action"] == "count" else sign(key, message, request["pin"])


def explain(error: Exception) -> RefusalError:
    if isinstance(error, RefusalError):
        return error
    if isinstance(error, pkcs11.PinIncorrect | pkcs11.PinInvalid | pkcs11.PinLenRange):
        return RefusalError("wrong PIN", "pin")
    if isinstance(error, pkcs11.PinLocked | pkcs11.PinExpired):
        return RefusalError("its PIN is locked or has expired", "pin")
    if str(error).endswith(f" code {CKR_KEY_EXHAUSTED:#x}"):
        return RefusalError("key exhausted: all its signatures are spent", "exhausted")
    name = re.sub("(?<=[a-z])(?=[A-Z])", " ", type(error).__name__).lower()
    return RefusalError(f"the token failed: {' '.join(str(error).split()) or name}")


def main() -> None:
    # Whatever the library prints must not mix with the answer.
    output = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    request, message = json.loads(sys.stdin.buffer.readline()), sys.stdin.buffer.read()
    cleanup = ExitStack()
    try:
        answer = serve(request, message, cleanup)
    except Exception as error:
        refusal = explain(error)
        answer = {"error": str(refusal), "kind": refusal.kind}
    with output:
        json.dump(answer, output, default=bytes.hex)
    with suppress(pkcs11.PKCS11Error):
        cleanup.close()


if __name__ == "__main__":
    main()

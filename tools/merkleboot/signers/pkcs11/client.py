# SPDX-License-Identifier: Apache-2.0
"""A key in a token. Each call is one run of worker.py, which gets the PIN through a pipe."""

import importlib.util
import json
import sys
from functools import cached_property
from pathlib import Path
from typing import Any

from ...errors import ExhaustedKeyError, MerklebootError, PassphraseError
from ...plumbing import process
from ...plumbing.passphrase import Passphrase
from ...schemes import key_parsing, lms
from ..delegate import Answer, Count, Delegate
from . import public_keys
from .uri import TokenUri

WORKER = Path(__file__).with_name("worker.py")
# CKA_HSS_KEYS_REMAINING stops here.
MAX_COUNT = 2**32 - 1
ERRORS = {"pin": PassphraseError, "exhausted": ExhaustedKeyError}


class TokenKey(Delegate):
    def __init__(self, uri: TokenUri, passphrase: Passphrase) -> None:
        self.name = str(uri)
        self._uri = uri
        self._passphrase = passphrase
        self._pin: str | None = None
        if importlib.util.find_spec("pkcs11") is None:
            raise MerklebootError(f"{uri}: a token needs the extra merkleboot[pkcs11]; install it")

    @cached_property
    def _public(self) -> dict[str, Any]:
        """Most tokens show a public key without the PIN."""
        answer = self._run("public", login=False)
        return self._call("public") if answer.get("kind") == "hidden" else self._checked(answer)

    @cached_property
    def key_info(self) -> bytes:
        return public_keys.key_info(self._public)

    def prepare(self) -> Count | None:
        fields = self._call("count")
        if fields["type"] != self._public["type"]:
            raise MerklebootError(f"{self.name}: its public and private key are of different types")
        if (remaining := fields.get("remaining")) is None:
            return None
        key_type = key_parsing.from_key_info(self.key_info).type
        capacity, is_known = key_type.capacity, True
        if key_type.scheme is lms.HSS:
            # The public key tells only of the top tree.
            heights = [lms.TREE_TYPES.get(number, (0, 0))[1] for number in fields["trees"]]
            is_known = bool(heights) and all(heights)
            capacity = 1 << sum(heights) if is_known else max(capacity, remaining)
        if remaining > capacity:
            raise MerklebootError(f"{self.name}: says that {remaining} of {capacity} are left")
        return Count(capacity, remaining, is_known and remaining < MAX_COUNT)

    def sign(self, message: bytes) -> Answer:
        return Answer(bytes.fromhex(self._call("sign", message)["signature"]))

    def _call(self, action: str, message: bytes = b"") -> dict[str, Any]:
        if self._pin is None and (pin := self._uri.pin()) is not None:
            self._use(pin)
        answer = self._run(action, login=True, message=message)
        # That run stopped before its login, so this is no second attempt at anything.
        if answer.get("kind") == "no pin":
            given = self._passphrase
            self._use(given(Path(self.name)) if callable(given) else given)
            answer = self._run(action, login=True, message=message)
        return self._checked(answer)

    def _use(self, pin: str | None) -> None:
        if not pin:
            raise PassphraseError(f"{self.name}: needs a PIN that is not empty")
        try:
            pin.encode()
        except UnicodeEncodeError:
            raise PassphraseError(f"{self.name}: its PIN is not in UTF-8") from None
        self._pin = pin

    def _run(self, action: str, login: bool, message: bytes = b"") -> dict[str, Any]:
        request = {
            "action": action,
            "module": self._uri.module,
            "selectors": {name: value.hex() for name, value in self._uri.selectors},
            "login": login,
            "pin": self._pin,
        }
        given = json.dumps(request).encode() + b"\n" + message
        # What the library prints is dropped: in a debugging mode it may print the PIN.
        failure, output, _ = process.run(self.name, [sys.executable, str(WORKER)], given)
        try:
            # A whole answer counts, even if the library then failed to close.
            return dict(json.loads(output))
        except ValueError:
            cause = failure or "ended without an answer"
            raise MerklebootError(f"{self.name}: the token's library {cause}") from None

    def _checked(self, answer: dict[str, Any]) -> dict[str, Any]:
        if "error" in answer:
            raise ERRORS.get(answer["kind"], MerklebootError)(f"{self.name}: {answer['error']}")
        return answer

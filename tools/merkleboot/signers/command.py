# SPDX-License-Identifier: Apache-2.0
"""A signer that is a command: the digest on its standard input, the signature on its output."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from ..errors import MerklebootError, UsageError
from ..plumbing import process
from .delegate import Answer, Delegate

# How many lines of standard error explain a failure.
REMARKS = 3
OURS = "merkleboot: "
# Of an option or a variable whose value is not to be shown.
SECRET_NAME = r"[\w-]*(?i:pin|pass|password|passphrase|secret)"


class Command(Delegate):
    """Messages name only the program, because its arguments may hold a PIN."""

    may_search = True

    def __init__(self, public: Path, command: str | Sequence[str | os.PathLike[str]]) -> None:
        self.public = public
        try:
            given = shlex.split(command) if isinstance(command, str) else command
        except ValueError as error:
            cause = str(error).lower()
            raise UsageError(f"{public}: its signer's command cannot be split: {cause}") from None
        words = [os.fspath(word) for word in given]
        if not words or not words[0] or any("\0" in word for word in words):
            raise UsageError(f"{public}: its signer's command is empty, or has a null character")
        if re.match(r"\w+=", words[0]):
            raise UsageError(f"{public}: no shell runs its signer, so set variables with 'env'")
        self._words = words
        self.name = f"{public}'s signer ({words[0]})"

    def __str__(self) -> str:
        return str(self.public)

    def prepare(self) -> None:
        process.timeout()
        if not shutil.which(self._words[0]):
            raise MerklebootError(f"{self.name}: cannot be run: no such executable file")

    def sign(self, message: bytes) -> Answer:
        failure, output, remarks = process.run(self.name, self._words, message)
        if failure:
            said = " | ".join(map(self._tidy, remarks[-REMARKS:]))
            raise MerklebootError(f"{self.name}: {failure}{said and ': '}{said}")
        # Other programs chatter, as ssh does about terminals.
        return Answer(output, [self._tidy(line) for line in remarks if line.startswith(OURS)])

    def _tidy(self, line: str) -> str:
        """A program that rejects its arguments tends to quote them."""
        for before, word in pairwise(self._words):
            name, equals, value = word.partition("=")
            if re.fullmatch(f"-{SECRET_NAME}", before):
                value = word
            elif not (equals and re.fullmatch(SECRET_NAME, name)):
                continue
            line = line.replace(value, "...") if value else line
        return line.removeprefix(OURS)

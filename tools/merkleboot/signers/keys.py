# SPDX-License-Identifier: Apache-2.0
"""What -k and --signer can name: a key file, public or classical keys, a token, a command."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import MerklebootError, UsageError
from ..image import classical
from ..image.classical import ClassicalKey
from ..keystore.keyfile import KeyFile
from ..plumbing import files
from ..plumbing.passphrase import Passphrase
from ..schemes import key_encodings, key_parsing
from ..schemes.key_encodings import PEM_START, SEQUENCE, EncodedKey
from ..schemes.publickey import PublicKey
from .classical_digests import DelegatedClassicalKey
from .command import Command
from .delegate import Delegate
from .delegated import DelegatedSigner
from .key_file import KeyFileSigner
from .pkcs11 import uri
from .pkcs11.client import TokenKey
from .pkcs11.uri import TokenUri
from .signer import Signer

# The text of each holds no secret.
KeyName = Path | TokenUri | Command
Key = KeyFile | PublicKey | ClassicalKey | DelegatedSigner


def name_of(word: str | os.PathLike[str]) -> KeyName:
    return uri.parse(word) if isinstance(word, str) and uri.is_uri(word) else Path(word)


def file_of(word: str | os.PathLike[str]) -> Path:
    """For what only a key file can do."""
    if not isinstance(name := name_of(word), Path):
        raise UsageError(f"{name}: this needs a key file; use the token's own tools")
    return name


def files_of(names: Iterable[KeyName]) -> list[Path]:
    """Return the files behind these names, which no output may replace."""
    found = []
    for name in names:
        if isinstance(name, Command):
            found.append(name.public)
        elif path := name.pin_file if isinstance(name, TokenUri) else name:
            found.append(path)
    return [path for path in found if path.exists()]


def _delegated(key: Key, delegate: Delegate) -> Key:
    if isinstance(key, ClassicalKey):
        return DelegatedClassicalKey(key, delegate)
    return DelegatedSigner(as_public(key), delegate)


def _from_token(name: TokenUri, passphrase: Passphrase) -> Key:
    token = TokenKey(name, passphrase)
    encoded = key_encodings.from_der(token.key_info)
    return _delegated(_interpret(encoded, Path(token.name), None), token)


def _interpret(encoded: EncodedKey, path: Path, passphrase: Passphrase) -> PublicKey | ClassicalKey:
    if encoded.oid in (None, *classical.OIDS):
        return ClassicalKey(path, encoded, passphrase)
    if encoded.is_private:
        raise MerklebootError(
            f"{path}: another program's private key, which only that program can use;"
            " give its public key, and attach its signatures with --fix-sig"
        )
    return key_parsing.from_key_info(encoded.data)


def _decode(data: bytes, path: Path, passphrase: Passphrase) -> list[Key]:
    # Comments around a PEM block may be in any encoding.
    if PEM_START in (text := data.decode("utf-8-sig", "replace")):
        return [_interpret(key, path, passphrase) for key in key_encodings.from_pem(text)]
    if uri.is_uri(text):
        line = data.decode("utf-8-sig", "surrogateescape").strip()
        return [_from_token(uri.parse(line), passphrase)]
    if raw := key_parsing.from_raw(data):
        return [raw]
    if data.startswith(bytes([SEQUENCE])):
        return [_interpret(key_encodings.from_der(data), path, passphrase)]
    raise MerklebootError(
        f"{path}: neither a merkleboot key file, nor a key in DER or in UTF-8 PEM"
    )


@contextmanager
def _parsing(name: KeyName) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, AttributeError) as error:
        # asn1crypto raises all of these at a field of the wrong type.
        cause = str(error).partition("\n")[0]
        raise MerklebootError(f"{name}: unusable public key: {cause}") from error


def decode(data: bytes, name: Path) -> list[Key]:
    """Return the keys in some PEM or DER. `name` stands for it in messages."""
    with _parsing(name):
        return _decode(data, name, None)


def is_key_file(path: Path) -> bool:
    return path.is_file() and files.is_database(path)


def load_all(path: KeyName, passphrase: Passphrase = None) -> list[Key]:
    """Return the different keys in a file: at least one."""
    if isinstance(path, Command):
        return [_delegated(load(path.public, passphrase), path)]
    if isinstance(path, Path) and is_key_file(path):
        if path.match(files.DRAFT_NAME):
            raise MerklebootError(f"{path}: left by an interrupted command, and not a key to use")
        return [KeyFile(path, passphrase)]
    with _parsing(path):
        if isinstance(path, TokenUri):
            return [_from_token(path, passphrase)]
        found = _decode(files.read(path, files.MIB), path, passphrase)
    if len(found) == 1:
        return [*found]
    # A private key is often kept with its certificate.
    different: dict[bytes, Key] = {}
    for key in found:
        if hash_of(key) not in different or (isinstance(key, ClassicalKey) and key.is_private):
            different[hash_of(key)] = key
    return [*different.values()]


def load(path: KeyName, passphrase: Passphrase = None) -> Key:
    key, *others = load_all(path, passphrase)
    if others:
        raise MerklebootError(f"{path}: holds {1 + len(others)} keys, where one is needed")
    return key


def as_public(key: Key) -> PublicKey:
    if isinstance(key, ClassicalKey):
        what = "a classical or encrypted private key" if key.is_private else "a classical key"
        raise MerklebootError(
            f"{key.path}: {what}, not a key of a type that 'merkleboot types' lists"
        )
    return key.public if isinstance(key, KeyFile | DelegatedSigner) else key


def hash_of(key: Key) -> bytes:
    """Return the value of the KEYHASH TLV."""
    return key.hash if isinstance(key, ClassicalKey) else as_public(key).hash


def load_public(path: KeyName) -> PublicKey:
    return as_public(load(path))


def as_private(key: Key, path: KeyName) -> KeyFile:
    if not isinstance(key, KeyFile):
        raise MerklebootError(f"{path}: this needs the private key file from 'merkleboot keygen'")
    return key


def load_private(path: Path, passphrase: Passphrase = None) -> KeyFile:
    return as_private(load(path, passphrase), path)


def as_signer(key: Key, path: KeyName) -> Signer:
    return key if isinstance(key, DelegatedSigner) else KeyFileSigner(as_private(key, path))


def load_signer(path: KeyName, passphrase: Passphrase = None) -> Signer:
    return as_signer(load(path, passphrase), path)

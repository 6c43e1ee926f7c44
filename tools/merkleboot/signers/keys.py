# SPDX-License-Identifier: Apache-2.0
"""What a -k option can name: a private key file, public keys of ours, or classical keys."""

from pathlib import Path

from ..errors import MerklebootError
from ..image import classical
from ..image.classical import ClassicalKey
from ..keystore.keyfile import KeyFile
from ..plumbing import files
from ..plumbing.passphrase import Passphrase
from ..schemes import key_encodings, key_parsing
from ..schemes.key_encodings import PEM_START, SEQUENCE, EncodedKey
from ..schemes.publickey import PublicKey
from .key_file import KeyFileSigner
from .signer import Signer

Key = KeyFile | PublicKey | ClassicalKey


def _interpret(encoded: EncodedKey, path: Path, passphrase: Passphrase) -> PublicKey | ClassicalKey:
    if encoded.oid in (None, *classical.OIDS):
        return ClassicalKey(path, encoded, passphrase)
    if encoded.is_private:
        raise MerklebootError(
            f"{path}: another program's private key, which only that program can use;"
            " give its public key, and attach its signatures with --fix-sig"
        )
    return key_parsing.from_key_info(encoded.data)


def _decode(data: bytes, path: Path, passphrase: Passphrase) -> list[PublicKey | ClassicalKey]:
    # Comments around a PEM block may be in any encoding.
    if PEM_START in (text := data.decode("utf-8-sig", "replace")):
        return [_interpret(key, path, passphrase) for key in key_encodings.from_pem(text)]
    if raw := key_parsing.from_raw(data):
        return [raw]
    if data.startswith(bytes([SEQUENCE])):
        return [_interpret(key_encodings.from_der(data), path, passphrase)]
    raise MerklebootError(
        f"{path}: neither a merkleboot key file, nor a key in DER or in UTF-8 PEM"
    )


def is_key_file(path: Path) -> bool:
    return path.is_file() and files.is_database(path)


def load_all(path: Path, passphrase: Passphrase = None) -> list[Key]:
    """Return the different keys in a file: at least one."""
    if is_key_file(path):
        if path.match(files.DRAFT_NAME):
            raise MerklebootError(f"{path}: left by an interrupted command, and not a key to use")
        return [KeyFile(path, passphrase)]
    try:
        found = _decode(files.read(path, files.MIB), path, passphrase)
    except (ValueError, TypeError, AttributeError) as error:
        # asn1crypto raises all of these at a field of the wrong type.
        cause = str(error).partition("\n")[0]
        raise MerklebootError(f"{path}: unusable public key: {cause}") from error
    if len(found) == 1:
        return [*found]
    # A private key is often kept with its certificate.
    different: dict[bytes, Key] = {}
    for key in found:
        if key.hash not in different or (isinstance(key, ClassicalKey) and key.is_private):
            different[key.hash] = key
    return [*different.values()]


def load(path: Path, passphrase: Passphrase = None) -> Key:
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
    return key.public if isinstance(key, KeyFile) else key


def hash_of(key: Key) -> bytes:
    """Return the value of the KEYHASH TLV."""
    return key.hash if isinstance(key, ClassicalKey) else as_public(key).hash


def load_public(path: Path) -> PublicKey:
    return as_public(load(path))


def as_private(key: Key, path: Path) -> KeyFile:
    if not isinstance(key, KeyFile):
        raise MerklebootError(f"{path}: this needs the private key file from 'merkleboot keygen'")
    return key


def load_private(path: Path, passphrase: Passphrase = None) -> KeyFile:
    return as_private(load(path, passphrase), path)


def as_signer(key: Key, path: Path) -> Signer:
    return KeyFileSigner(as_private(key, path))


def load_signer(path: Path, passphrase: Passphrase = None) -> Signer:
    return as_signer(load(path, passphrase), path)

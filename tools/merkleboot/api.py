# SPDX-License-Identifier: Apache-2.0
"""Each command as a function, which is all that the command line calls.

The package exports the library: see docs/reference/python-api.md. The rest are internal.
"""

import math
import operator
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, Literal, ParamSpec, TypeVar

import click

from .device import attest as attestation
from .device import gmss_cost, gmss_search, parameters, provisioning
from .errors import MerklebootError, UsageError
from .image import imgtool_bridge
from .keystore import handover, keygen, ranges, status
from .keystore.keyfile import LogEntry
from .keystore.status import KeyStatus
from .plumbing import files
from .plumbing.passphrase import Passphrase
from .schemes import gmss, keytypes
from .signers import keys, signer, token_status
from .signers.classical_digests import DelegatedClassicalKey
from .signers.command import Command
from .signers.delegated import DelegatedSigner
from .signers.pkcs11 import uri
from .signing import blobs, build_record, describe, digests, gate, images, releases, verification
from .signing.describe import ImageInfo
from .signing.gate import Verdict
from .signing.releases import Audit

File = str | os.PathLike[str]
Files = File | Sequence[File]
Encoding = Literal["pem", "raw", "lang-c", "json"]
P = ParamSpec("P")
T = TypeVar("T")

# What the command line needs to declare its options and print its results.
DEFAULT_EFFORT = signer.DEFAULT_EFFORT
MAX_EFFORT = signer.MAX_EFFORT
MAX_DIGEST_SIZE = digests.MAX_SIZE
MAX_GMSS_BITS = gmss.MAX_BITS
GMSS_NAME_RULE = gmss.NAME_RULE
ANY_RAM = parameters.ANY_RAM
COST_NAMES = gmss_cost.Cost._fields
IMGTOOL_NUMBER = imgtool_bridge.SIGN_OPTIONS["slot_size"].type
Bounds = gmss_search.Bounds
Flash = gmss_cost.Flash
imgtool_sign_options = imgtool_bridge.optional_sign_options
signing_types = keytypes.signing_types
is_key_file = keys.is_key_file
is_token = uri.is_uri
check_verdict = gate.check


@dataclass(frozen=True)
class ParsedOptions:
    """In place of imgtool's words: a command that has imgtool_sign_options(), and parsed them."""

    context: click.Context


def _imgtool_options(given: Sequence[str] | ParsedOptions) -> imgtool_bridge.Options:
    if isinstance(given, ParsedOptions):
        return imgtool_bridge.given_options(given.context)
    return imgtool_bridge.parse_options(given)


def _paths(given: Files) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else [*map(Path, given)]


def _keys(given: Files) -> list[keys.KeyName]:
    return [*map(keys.name_of, [given] if isinstance(given, str | os.PathLike) else given)]


def _commands(signers: Sequence[tuple[File, str | Sequence[File]]]) -> list[Command]:
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in signers):
        raise UsageError("signers must be a sequence of pairs: a public key and a command")
    return [Command(keys.file_of(public), command) for public, command in signers]


def _effort(effort: int) -> int:
    if not 0 <= (effort := _integer("effort", effort)) <= MAX_EFFORT:
        raise UsageError(f"the effort must be from 0 to {MAX_EFFORT}")
    return effort


def _integer(name: str, value: int) -> int:
    """Refuse even a whole float: it has too few bits for an index, and may be whole by luck."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise UsageError(f"{name} must be an integer, not {value!r}")
    return operator.index(value)


def _size_limit(name: str, value: int | None) -> int | None:
    """A limit is only compared with, so a float serves."""
    if value is None or (isinstance(value, float) and not math.isnan(value)):
        return value
    return _integer(name, value)


def _own_errors(function: Callable[P, T]) -> Callable[P, T]:
    @wraps(function)
    def wrapper(*arguments: P.args, **options: P.kwargs) -> T:
        try:
            return function(*arguments, **options)
        except OSError as error:
            raise MerklebootError.of(error) from error

    return wrapper


@_own_errors
def generate_key(
    key: File, key_type: str, *, passphrase: Passphrase = None, images_only: bool = False
) -> None:
    """Make a private key file, with its seeds encrypted if there is a passphrase."""
    keygen.generate_key(
        keys.file_of(key), keytypes.by_name(key_type), passphrase, bool(images_only)
    )


@_own_errors
def public_key(
    key: File, encoding: Encoding = "pem", *, name: str | None = None, passphrase: Passphrase = None
) -> bytes:
    """Return the public key of a key file, a token, a public key file or a certificate."""
    if name is not None and encoding != "lang-c":
        raise UsageError("a name is for the encoding lang-c")
    if name is not None and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise UsageError(f"{name!r} is not a name in C")
    loaded = keys.load(keys.name_of(key), passphrase)
    if isinstance(loaded, DelegatedClassicalKey) and encoding == "pem":
        return loaded.to_pem()
    public = keys.as_public(loaded)
    forms = {
        "pem": public.to_pem(),
        "raw": public.raw,
        "lang-c": public.to_c(name or "mkb_pub_key"),
        "json": public.to_json(),
    }
    if encoding not in forms:
        raise UsageError(f"unknown encoding '{encoding}'")
    return forms[encoding]


@_own_errors
def write_public_key(
    key: File, target: Path, encoding: Encoding, name: str | None, passphrase: Passphrase
) -> None:
    data = public_key(key, encoding, name=name, passphrase=passphrase)
    files.check_output(target, keep=keys.files_of(_keys(key)))
    files.write(target, data)


@_own_errors
def sign_image(
    key_files: Files,
    source: File,
    target: File,
    *,
    imgtool_options: Sequence[str] | ParsedOptions = (),
    effort: int = DEFAULT_EFFORT,
    max_size: int | None = None,
    after: Files = (),
    revoke: Files = (),
    signers: Sequence[tuple[File, str | Sequence[File]]] = (),
    build: File | None = None,
    stock_mcuboot: bool = False,
    passphrase: Passphrase = None,
) -> None:
    """Sign an image, or build one from a raw binary with the words of `imgtool sign`'s options."""
    effort, max_size = _effort(effort), _size_limit("max_size", max_size)
    images.sign_image(
        Path(source),
        Path(target),
        [*_keys(key_files), *_commands(signers)],
        effort,
        _imgtool_options(imgtool_options),
        max_size,
        _keys(revoke),
        _paths(after),
        passphrase,
        record=None if build is None else build_record.read(Path(build)),
        stock_mcuboot=bool(stock_mcuboot),
    )


@_own_errors
def sign_digest(
    key: File, digest: bytes, *, effort: int = DEFAULT_EFFORT, passphrase: Passphrase = None
) -> bytes:
    """Return the signature of an image's raw digest, as a signer's command is to write it."""
    if not isinstance(digest, bytes | bytearray | memoryview):
        raise UsageError("the digest must be bytes")
    return digests.sign_digest(keys.name_of(key), bytes(digest), _effort(effort), passphrase)


@_own_errors
def verify_image(
    key_files: Files,
    image: File,
    *,
    build: File | None = None,
    revoked: Files = (),
    decrypt: File | None = None,
    passphrase: Passphrase = None,
) -> None:
    """Raise InvalidSignatureError unless every key has signed it, and `build` would boot it."""
    verdict = image_verdict(
        key_files, image, build=build, revoked=revoked, decrypt=decrypt, passphrase=passphrase
    )
    gate.check(Path(image), verdict)


@_own_errors
def image_verdict(
    key_files: Files,
    image: File,
    *,
    build: File | None = None,
    revoked: Files = (),
    decrypt: File | None = None,
    passphrase: Passphrase = None,
) -> Verdict:
    """As verify_image(), but a refusal is no error: see "valid" and "reason"."""
    signers, gone = _keys(key_files), _keys(revoked)
    recipient = None if decrypt is None else keys.file_of(decrypt)
    if build is not None:
        record = build_record.read(Path(build))
        return gate.of_build(Path(image), record, signers, recipient, gone, passphrase)
    if not signers:
        raise UsageError("verifying needs a key, or a build record")
    if gone:
        raise UsageError("revoked keys need a build record")
    return gate.of_keys(Path(image), signers, recipient, passphrase)


@_own_errors
def sign_blob(key: File, file: File, signature: File, *, passphrase: Passphrase = None) -> None:
    """Write the standard's signature of any file."""
    name = keys.name_of(key)
    files.check_output(Path(signature), keep=keys.files_of([name]))
    blobs.sign_blob(Path(file), Path(signature), keys.load_signer(name, passphrase))


@_own_errors
def verify_blob(key: File, file: File, signature: File) -> None:
    """Raise InvalidSignatureError unless this is the key's signature of the file."""
    verification.verify_blob(Path(file), Path(signature), keys.name_of(key))


@_own_errors
def image_info(image: File) -> ImageInfo:
    """Describe an image without verifying it."""
    return describe.image_info(Path(image))


@_own_errors
def key_status(key: File, *, passphrase: Passphrase = None) -> KeyStatus:
    """Say what a key file or a token has used and has left. Only a token needs `passphrase`."""
    found = keys.load(name := keys.name_of(key), passphrase)
    if isinstance(found, DelegatedSigner | DelegatedClassicalKey):
        return token_status.token_status(found)
    loaded = keys.as_private(found, name)
    handover.warn_of_unfinished(loaded)
    return status.key_status(loaded)


@_own_errors
def key_log(key: File) -> list[LogEntry]:
    """Say what became of each index that a key file has given up, oldest first."""
    return keys.load_private(keys.file_of(key)).log()


@_own_errors
def advance_key(
    key: File, *, to: int = 0, after: Files = (), passphrase: Passphrase = None
) -> None:
    """Move an older copy past this machine's record, past `after`, and at least to index `to`."""
    ranges.advance(
        keys.load_private(keys.file_of(key), passphrase), _integer("to", to), _paths(after)
    )


@_own_errors
def split_key(key: File, target: File, count: int) -> None:
    """Move at least `count` unused indices into a new key file."""
    ranges.split(keys.load_private(keys.file_of(key)), Path(target), _integer("count", count))


@_own_errors
def provision(
    key: File,
    target: File,
    *,
    size: int,
    sector_size: int,
    write_size: int,
    erased_value: int = 0xFF,
    hex_address: int | None = None,
    passphrase: Passphrase = None,
) -> None:
    """Move a GMSS key into the image of a flash partition. The key file never signs again."""
    partition = provisioning.Partition(
        _integer("size", size),
        _integer("sector_size", sector_size),
        _integer("write_size", write_size),
        _integer("erased_value", erased_value),
        None if hex_address is None else _integer("hex_address", hex_address),
    )
    provisioning.provision(
        keys.load_private(keys.file_of(key), passphrase), Path(target), partition
    )


@_own_errors
def audit(folders: Files) -> Audit:
    """Look for leaves that signed twice. Finding some is no error: see the "repeats"."""
    return releases.audit(_paths(folders))


def gmss_types(
    bounds: Bounds, flash: Flash, *, hash_size: int, standard: bool, count: int
) -> list[dict[str, Any]]:
    """List the GMSS types with the smallest signatures, and what each costs."""
    return parameters.smallest_types(bounds, flash, hash_size, standard, count)


@_own_errors
def attest(
    key: Path, port: str, *, baud: int, timeout: int, image: Path | None, history: Path | None
) -> attestation.Attestation:
    """Have a device sign a fresh nonce and its image's digest, and check that the index is new."""
    return attestation.attest(key, port, baud, timeout, image, history)

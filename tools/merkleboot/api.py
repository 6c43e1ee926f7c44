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
from .device import attest_token, batch, gmss_cost, gmss_search, parameters, provisioning
from .device.attest import Attestation
from .device.attest_link import Route
from .device.batch import Batch
from .device.provisioning import Firmware, Partition, Provisioned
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
BYTES = (bytes, bytearray, memoryview)

# What the command line needs to declare its options and print its results.
DEFAULT_EFFORT = signer.DEFAULT_EFFORT
MAX_EFFORT = signer.MAX_EFFORT
MAX_DIGEST_SIZE = digests.MAX_SIZE
MAX_GMSS_BITS = gmss.MAX_BITS
GMSS_NAME_RULE = gmss.NAME_RULE
MAX_BAUD = 10**8
MAX_TIMEOUT = 86400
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
    if not isinstance(digest, BYTES):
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


def _partition(build: File | None, **options: int | None) -> tuple[Partition, Firmware | None]:
    given = {
        name.removeprefix("hex_"): _integer(name, value)
        for name, value in options.items()
        if value is not None
    }
    firmware = None
    if build is not None:
        if (settings := build_record.read(Path(build)).signer) is None:
            raise MerklebootError(
                f"{build}: describes no device signer: that image lacks CONFIG_MERKLEBOOT_SIGNER,"
                " or an earlier release built it"
            )
        firmware = Firmware(Path(build), settings)
    return Partition.of(given, firmware), firmware


@_own_errors
def provision(
    key: File,
    target: File,
    *,
    build: File | None = None,
    size: int | None = None,
    sector_size: int | None = None,
    write_size: int | None = None,
    erased_value: int | None = None,
    hex_address: int | None = None,
    passphrase: Passphrase = None,
) -> Provisioned:
    """Move a GMSS key into the image of a flash partition. The key file never signs again."""
    device = _partition(
        build,
        size=size,
        sector_size=sector_size,
        write_size=write_size,
        erased_value=erased_value,
        hex_address=hex_address,
    )
    source = keys.load_private(keys.file_of(key), passphrase)
    return provisioning.provision(source, Path(target), *device)


@_own_errors
def provision_batch(
    key_type: str,
    folder: File,
    *,
    count: int | None = None,
    devices: File | None = None,
    as_hex: bool = False,
    build: File | None = None,
    size: int | None = None,
    sector_size: int | None = None,
    write_size: int | None = None,
    erased_value: int | None = None,
    hex_address: int | None = None,
) -> Batch:
    """Write a partition image with a new key for each device that `folder` does not yet list."""
    if count is not None and devices is None:
        names = batch.numbered(_integer("count", count))
    elif devices is not None and count is None:
        names = batch.named_in(Path(devices))
    else:
        raise UsageError("a batch needs either a count or a file of devices")
    device = _partition(
        build,
        size=size,
        sector_size=sector_size,
        write_size=write_size,
        erased_value=erased_value,
        hex_address=hex_address,
    )
    return batch.provision(keytypes.by_name(key_type), Path(folder), names, *device, bool(as_hex))


@_own_errors
def audit(folders: Files) -> Audit:
    """Look for leaves that signed twice. Finding some is no error: see the "repeats"."""
    return releases.audit(_paths(folders))


def gmss_types(
    bounds: Bounds, flash: Flash, *, hash_size: int, standard: bool, count: int
) -> list[dict[str, Any]]:
    """List the GMSS types with the smallest signatures, and what each costs."""
    return parameters.smallest_types(bounds, flash, hash_size, standard, count)


def _verifier(key: File, image: Files | None, history: File | None) -> attestation.Verifier:
    return attestation.Verifier(
        keys.file_of(key), _paths(image or ()), None if history is None else Path(history)
    )


@_own_errors
def attest(
    key: File,
    port: File | None = None,
    *,
    serial: File | None = None,
    ble: str | None = None,
    udp: str | None = None,
    baud: int = 115200,
    timeout: int = 10,
    image: Files | None = None,
    history: File | None = None,
    token_file: File | None = None,
) -> Attestation:
    """Have a device sign a fresh nonce and its images' digests, and check that the index is new."""
    baud, timeout = _integer("baud", baud), _integer("timeout", timeout)
    if not (0 < baud <= MAX_BAUD and 0 < timeout <= MAX_TIMEOUT):
        raise UsageError(f"baud must be from 1 to {MAX_BAUD}, and timeout from 1 to {MAX_TIMEOUT}")
    ways: dict[Any, File | None] = {"port": port, "serial": serial, "ble": ble, "udp": udp}
    routes = [Route(kind, os.fspath(to), baud, timeout) for kind, to in ways.items() if to]
    if len(routes) != 1:
        raise UsageError("attesting needs one of --serial, --ble, --udp and --port")
    target = None if token_file is None else Path(token_file)
    return _verifier(key, image, history).attest(routes[0], target)


@_own_errors
def verify_token(
    key: File,
    token: bytes | File,
    nonce: bytes,
    *,
    image: Files | None = None,
    history: File | None = None,
) -> Attestation:
    """Check a token that came some other way, as attest() checks its own."""
    if not isinstance(nonce, BYTES) or len(nonce := bytes(nonce)) not in attest_token.NONCE_SIZES:
        raise UsageError("the nonce must be 8 to 64 bytes")
    if not isinstance(token, BYTES):
        token = files.read_start(Path(token), attest_token.MAX_SIZE + 1)
    return _verifier(key, image, history).check(bytes(token), nonce)

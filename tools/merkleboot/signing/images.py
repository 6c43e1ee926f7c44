# SPDX-License-Identifier: Apache-2.0
"""Signing an image file. Every check comes before the first leaf is spent."""

import dataclasses
import logging
from collections.abc import Sequence
from functools import cache
from itertools import zip_longest
from pathlib import Path

from ..errors import MerklebootError, UsageError
from ..image import appendix, imgtool_bridge
from ..image.classical import ClassicalKey
from ..image.imgtool_bridge import Options
from ..image.mcuboot import TLV_KEYHASH, Image
from ..plumbing import files
from ..plumbing.passphrase import Passphrase
from ..schemes.publickey import PublicKey
from ..signers import keys
from ..signers.outside import OutsideSignature
from ..signers.signer import PendingSignature, Signer
from . import compressed, image_input, preflight, recorded_input, releases
from .build_record import BuildRecord
from .image_input import Classical

SIGNER_OPTIONS = ("fix_sig", "fix_sig_pubkey", "vector_to_sign")

logger = logging.getLogger(__name__)


@dataclasses.dataclass
class Signers:
    # Those that are asked for a signature.
    active: list[Signer]
    # The key and the file of --fix-sig. Without a signature yet, the key is there to be counted.
    outside: list[tuple[PublicKey, Path | None]]
    classical: Classical

    @property
    def publics(self) -> list[PublicKey]:
        return [each.public for each in self.active] + [public for public, _ in self.outside]

    @property
    def names(self) -> dict[PublicKey, str]:
        outside = {public: f"the outside {public.type.name} key" for public, _ in self.outside}
        return {each.public: each.name for each in self.active} | outside

    @property
    def hashes(self) -> list[bytes]:
        return [public.hash for public in self.publics] + [k.hash for k in self.classical.signers]


def sign_image(
    source: Path,
    target: Path,
    key_paths: Sequence[keys.KeyName],
    effort: int,
    options: Options,
    max_size: int | None,
    revoke: Sequence[keys.KeyName],
    after: Sequence[Path],
    passphrase: Passphrase,
    record: BuildRecord | None = None,
    stock_mcuboot: bool = False,
) -> None:
    imgtool_bridge.check_supported(options)
    vector = options.get("vector_to_sign")
    signers = _load_signers(key_paths, options, passphrase)
    named = imgtool_bridge.named_files(options) + ([record.path] if record else [])
    named += keys.files_of([*key_paths, *revoke])
    files.check_output(target, keep=[*named, *[source] * bool(vector)])

    if after and not signers.active:
        raise UsageError("--after checks a key file, and none is signing")
    for release in after:
        releases.check_after(release, signers.active)

    named_keys = (key for path in revoke for key in keys.load_all(path))
    revoked = [keys.as_public(key).hash for key in named_keys]
    options = {name: value for name, value in options.items() if name not in SIGNER_OPTIONS}
    if vector and "encrypt" in options:
        options["clear"] = True
    if record:
        image, slot = recorded_input.load(source, options, signers.classical, revoked, record)
    else:
        image, slot = image_input.load(source, options, signers.classical, revoked)
    if stock_mcuboot or (record and record.stock_mcuboot):
        image = appendix.for_stock_mcuboot(image)
    if any(public.hash in image.revokes for public in signers.publics):
        raise MerklebootError(f"{source}: an image cannot revoke a key that signs it")
    missing = [public for public in signers.publics if not image.is_signed_by(public)]
    subject = f"{target.name} {image.version}"

    def check_build(sizes: dict[PublicKey, int]) -> None:
        if record:
            recipient = signers.classical.recipient
            preflight.check(record, image, slot, signers.names, sizes, recipient, bool(vector))

    if image.is_compressed:
        if vector or signers.outside:
            raise MerklebootError(
                f"{source}: a key signs a compressed image twice,"
                " which --vector-to-sign and --fix-sig cannot carry"
            )
        needed = [signer for signer in signers.active if signer.public in missing]
        if record:
            check_build({s.public: s.request("image", image.digest, effort).size for s in needed})
        compressed.sign(image, slot, target, needed, effort, subject, max_size)
        return
    if vector == "payload" and image.is_taken_on_trust:
        raise MerklebootError(f"{source}: the body is encrypted, so it has no payload to export")
    if vector:
        blanks = {public: bytes(public.type.signature_size) for public in missing}
        check_build({public: len(blank) for public, blank in blanks.items()})
        slot.check_fit(_with_signatures(image, blanks), max_size)
        files.write(target, image.digest if vector == "digest" else image.hashed)
        return

    requests: dict[PublicKey, PendingSignature] = {
        signer.public: signer.request("image", image.digest, effort, subject)
        for signer in signers.active
        if signer.public in missing
    }
    for public, path in signers.outside:
        # It is checked even where the image has that key's signature already.
        signature = path and OutsideSignature(public, path, image.digest)
        if signature and public in missing:
            requests[public] = signature
    check_build({public: request.size for public, request in requests.items()})
    draft = _with_signatures(image, {public: bytes(r.size) for public, r in requests.items()})
    slot.check_fit(draft, max_size)
    slot.address_in(target, draft)

    signed = _with_signatures(image, {public: r.sign() for public, r in requests.items()})
    if not all(map(signed.is_signed_by, signers.publics)):
        raise MerklebootError(f"{target}: not written, because the signed image does not verify")
    # An HSS public key does not tell the size of its signatures.
    slot.check_fit(signed, max_size)
    slot.write(target, signed)
    if image.is_taken_on_trust:
        logger.warning("%s: the body is encrypted; signed the digest that it states", source)


def _load_signers(
    paths: Sequence[keys.KeyName], options: Options, passphrase: Passphrase
) -> Signers:
    is_export = "vector_to_sign" in options
    signatures = [*map(Path, options.get("fix_sig", ()))]
    public_paths = [*map(Path, options.get("fix_sig_pubkey", ()))]
    if is_export and signatures:
        raise UsageError("--vector-to-sign and --fix-sig are two steps; give one of them")
    if not is_export and len(signatures) != len(public_paths):
        raise UsageError("--fix-sig and --fix-sig-pubkey go together: give one of each, in order")

    # One file may sign and encrypt. It is read once, and its passphrase asked for once.
    load = cache(lambda path: keys.load(path, passphrase))
    signers = Signers([], [], Classical([], []))
    classical = signers.classical

    def load_new(path: keys.KeyName) -> keys.Key:
        key: keys.Key = load(path)
        if keys.hash_of(key) in signers.hashes:
            raise MerklebootError(f"{path}: this key is given twice")
        return key

    # An export signs nothing, so there every key is only counted.
    for path, signature in zip_longest(
        [*paths, *public_paths] if is_export else public_paths, signatures
    ):
        if isinstance(key := load_new(path), ClassicalKey):
            classical.outside.append((key, signature))
        else:
            signers.outside.append((keys.as_public(key), signature))
    for path in () if is_export else paths:
        if not isinstance(key := load_new(path), ClassicalKey):
            signers.active.append(keys.as_signer(key, path))
        elif classical.keys:
            raise MerklebootError(f"{path}: -k takes one classical key, counting that of --signer")
        else:
            classical.keys.append(key)

    for path in map(Path, options.get("encrypt", ())):
        if not isinstance(key := load(path), ClassicalKey):
            raise MerklebootError(f"{path}: a hash-based key signs, and cannot encrypt")
        if classical.recipient and classical.recipient.hash != key.hash:
            raise UsageError(f"{path}: an image is encrypted for one key, and --encrypt names two")
        classical.recipient = key

    if not signers.publics and not is_export:
        for key in classical.signers:
            raise MerklebootError(f"{key.path}: signing needs a key file from 'merkleboot keygen'")
        raise UsageError("signing needs --key, --signer, --fix-sig or --vector-to-sign")
    return signers


def _with_signatures(image: Image, values: dict[PublicKey, bytes]) -> Image:
    tlvs = list(image.tlvs)
    for public, value in values.items():
        tlvs += [(TLV_KEYHASH, public.hash), (public.type.scheme.tlv, value)]
    return dataclasses.replace(image, tlvs=tlvs)

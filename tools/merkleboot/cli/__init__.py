# SPDX-License-Identifier: Apache-2.0
"""The `merkleboot` command."""

import logging
import sys
from pathlib import Path
from typing import Any, NoReturn

import click

from .. import api
from ..errors import MerklebootError, UsageError
from ..plumbing import repeated_options
from . import device, keys, terminal
from .common import (
    KEY,
    NUMBER,
    PATH,
    after_option,
    ask_any_passphrase,
    ask_passphrase,
    build_option,
    effort_option,
    json_flag,
    one_key,
    report,
    several_keys,
)


class _Group(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        if command:
            repeated_options.warn(command, words)
        return name, command, words


@click.group(
    cls=_Group, context_settings={"help_option_names": ["-h", "--help"]}, no_args_is_help=False
)
@click.version_option(package_name="merkleboot")
def merkleboot() -> None:
    """Sign MCUboot images with hash-based signatures that verify fast."""


for command in (*keys.COMMANDS, *device.COMMANDS):
    merkleboot.add_command(command)


@merkleboot.command()
@several_keys()
@build_option(
    help="Take the options from a build's merkleboot.json, and refuse what its bootloader would."
)
@click.option(
    "--signer",
    "signers",
    type=(KEY, str),
    multiple=True,
    metavar="PUBLIC_KEY COMMAND",
    help="Have this command sign: it reads the raw digest, and writes the raw signature."
    " May be repeated.",
)
@effort_option
@click.option(
    "--max-size",
    type=NUMBER,
    metavar="BYTES",
    help="Refuse an image larger than this, TLVs included.",
)
@click.option(
    "--revoke",
    type=KEY,
    multiple=True,
    metavar="KEY",
    help="Have the bootloader stop trusting this key. May be repeated.",
)
@click.option(
    "--stock-mcuboot",
    is_flag=True,
    help="Put our signature after the TLV area, for an application on unmodified MCUboot to check.",
)
@after_option(help="Refuse unless the key is past this released image. May be repeated.")
@click.argument("infile", type=PATH)
@click.argument("outfile", type=PATH)
def sign(
    key_paths: tuple[str, ...],
    signers: tuple[tuple[str, str], ...],
    build: Path | None,
    effort: int,
    max_size: int | None,
    revoke: tuple[str, ...],
    stock_mcuboot: bool,
    after: tuple[Path, ...],
    infile: Path,
    outfile: Path,
    **_options: Any,
) -> None:
    """Sign an MCUboot image, or build one from a raw binary with imgtool's options and sign it.

    Intel HEX is read under any name, and written where the name ends in .hex, .ihex or .ihx.
    """
    api.sign_image(
        key_paths,
        infile,
        outfile,
        imgtool_options=api.ParsedOptions(click.get_current_context()),
        build=build,
        effort=effort,
        max_size=max_size,
        after=after,
        revoke=revoke,
        signers=signers,
        stock_mcuboot=stock_mcuboot,
        passphrase=ask_any_passphrase,
    )


sign.params += api.imgtool_sign_options()


@merkleboot.command()
@several_keys()
@build_option(help="Give the verdict of the bootloader of a build's merkleboot.json.")
@click.option(
    "--revoked",
    type=KEY,
    multiple=True,
    metavar="KEY",
    help="With --build: a key that devices have revoked. May be repeated.",
)
@click.option("--decrypt", type=KEY, metavar="KEY", help="Private key for an encrypted image.")
@json_flag
@click.argument("image", type=PATH)
def verify(
    key_paths: tuple[str, ...],
    build: Path | None,
    revoked: tuple[str, ...],
    decrypt: str | None,
    as_json: bool,
    image: Path,
) -> None:
    """Check that every key given has signed an image, or that a build's bootloader accepts it.

    With --build, IMAGE may be a factory HEX or a DFU zip.
    """
    verdict = api.image_verdict(
        key_paths,
        image,
        build=build,
        revoked=revoked,
        decrypt=decrypt,
        passphrase=ask_any_passphrase,
    )
    if as_json:
        report(verdict, as_json)
    api.check_verdict(image, verdict)
    if not as_json:
        click.echo("valid")


@merkleboot.command("sign-digest")
@one_key
@effort_option
def sign_digest(key: str, effort: int) -> None:
    """Read an image's raw digest, and write its raw signature: a command for 'sign --signer'."""
    if not sys.stdin or sys.stdin.isatty():
        raise UsageError("sign-digest reads an image's raw digest from a pipe or a file")
    digest = sys.stdin.buffer.read(api.MAX_DIGEST_SIZE + 1)
    click.echo(api.sign_digest(key, digest, effort=effort, passphrase=ask_passphrase), nl=False)


@merkleboot.command("sign-blob")
@one_key
@click.argument("file", type=PATH)
@click.argument("signature", type=PATH)
def sign_blob(key: str, file: Path, signature: Path) -> None:
    """Write the standard's signature of any file."""
    api.sign_blob(key, file, signature, passphrase=ask_passphrase)


@merkleboot.command("verify-blob")
@one_key
@click.argument("file", type=PATH)
@click.argument("signature", type=PATH)
def verify_blob(key: str, file: Path, signature: Path) -> None:
    """Check the standard's signature of any file."""
    api.verify_blob(key, file, signature)
    click.echo("valid")


@merkleboot.command()
@click.argument("image", type=PATH)
@json_flag
def dumpinfo(image: Path, as_json: bool) -> None:
    """Show an image's header, TLVs and signatures, without verifying them."""
    report(api.image_info(image), as_json)


def _fail(message: str, status: int) -> NoReturn:
    terminal.tell(message)
    sys.exit(status)


def main(arguments: list[str] | None = None) -> None:
    logging.basicConfig(format="%(message)s", handlers=[terminal.Warnings()])
    try:
        with terminal.escaping_output():
            merkleboot.main(arguments, "merkleboot", standalone_mode=False)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "merkleboot"
        message = " ".join(error.format_message().splitlines())
        _fail(f"{message} See '{command} --help'.", 2)
    except UsageError as error:
        _fail(str(error), 2)
    except MerklebootError as error:
        _fail(str(error), 1)
    except OSError as error:
        _fail(str(MerklebootError.of(error)), 1)
    except click.Abort:
        _fail("interrupted", 1)

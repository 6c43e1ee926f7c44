# SPDX-License-Identifier: Apache-2.0
"""Everything that is left to imgtool: its options, and building an image.

It opens only files of our own making, and is given no private key: with one, it would print.
"""

import base64
import copy
import io
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource
from imgtool import main as imgtool

from ..errors import MerklebootError, UsageError
from ..plumbing import files, repeated_options
from .classical import ClassicalKey

# The options of `imgtool sign` that were given, under imgtool's names and as it parsed them.
Options = Mapping[str, Any]

SIGN_OPTIONS: dict[str, click.Option] = {
    option.name: option
    for option in imgtool.sign.params
    if isinstance(option, click.Option) and option.name and option.name != "key"
}
REQUIRED = ("header_size", "slot_size", "version")

# Each of these options with the values that are supported.
LIMITED: dict[str, list[object]] = {
    "endian": ["little"],
    "is_pure": [False],
    "sig_out": [],
}
# Of these imgtool keeps only the last. Here each is a tuple of all, but for "dependencies".
REPEATABLE = ("dependencies", "encrypt", "fix_sig", "fix_sig_pubkey")
# The part of --dependencies that imgtool reads. It passes over the rest.
DEPENDENCY = re.compile(r"\(\d+\s*,\s*[0-9.+]+\)")


def flag(name: str) -> str:
    return max(SIGN_OPTIONS[name].opts, key=len)


def check_supported(options: Options) -> None:
    for name in options.keys() & LIMITED:
        if options[name] not in LIMITED[name]:
            value = f" {options[name]}" if name == "endian" else ""
            raise MerklebootError(f"imgtool's {flag(name)}{value} is not supported")


def optional_sign_options() -> Iterator[click.Option]:
    """Yield copies of imgtool's options, none of which a finished image requires."""
    for original in SIGN_OPTIONS.values():
        option = copy.copy(original)
        option.required = False
        option.hidden = option.name in LIMITED
        if option.name in REPEATABLE:
            option.multiple = True
        if check := original.callback:
            adapters = {"dependencies": _all_dependencies, "version": _any_version}
            option.callback = partial(adapters.get(str(option.name), _if_given), check)
        yield option


def _if_given(check: Callable[..., Any], context: click.Context, option: Any, value: Any) -> Any:
    return None if value is None else check(context, option, value)


def _any_version(check: Callable[..., Any], context: click.Context, option: Any, value: Any) -> Any:
    """Also take the text of Zephyr's VERSION file, and make of it what Zephyr's build does."""
    if value and "VERSION_MAJOR" in value:
        fields = dict(re.findall(r"^\W*?(\w+) *= *([0-9]+)\s*$", value, re.MULTILINE))
        try:
            value = "{VERSION_MAJOR}.{VERSION_MINOR}.{PATCHLEVEL}".format_map(fields)
        except KeyError as error:
            raise click.BadParameter(f"a VERSION file needs a number for {error}") from error
        value += f"+{fields.get('VERSION_TWEAK', 0)}"
    return _if_given(check, context, option, value)


def _all_dependencies(
    check: Callable[..., Any], context: click.Context, option: Any, values: Sequence[str]
) -> Any:
    if not values:
        return None
    text = ",".join(values)
    parsed = check(context, option, text)
    if re.search(r"\w", DEPENDENCY.sub("", text)):
        raise click.BadParameter(f"write each as (IMAGE,VERSION), not as in {text}")
    return parsed


def given_options(context: click.Context) -> Options:
    return {
        name: context.params[name]
        for name in SIGN_OPTIONS
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE
    }


def parse_options(words: Sequence[str]) -> Options:
    command = click.Command("sign", params=[*optional_sign_options()], add_help_option=False)
    try:
        repeated_options.warn(command, words)
        return given_options(command.make_context("sign", list(words)))
    except click.UsageError as error:
        raise UsageError(error.format_message()) from error


def named_files(options: Options) -> list[Path]:
    names = [
        name for each in ("encrypt", "fix_sig", "fix_sig_pubkey") for name in options.get(each, ())
    ]
    return [*map(Path, names), *(Path(name) for _, name in options.get("custom_tlv_file", ()))]


def build_image(
    binary: bytes,
    name: Path,
    options: Options,
    signer: ClassicalKey | None,
    recipient: ClassicalKey | None,
    signature: bytes = b"\0",
) -> bytes:
    """Run `imgtool sign`, to encrypt for `recipient` and leave a place for `signer`'s signature.

    A compressed image keeps `signature` in its protected TLVs, for the image that it installs.
    """
    if missing := [flag(option) for option in REQUIRED if option not in options]:
        raise UsageError(f"building an image from a raw binary needs {', '.join(missing)}")
    with tempfile.TemporaryDirectory() as folder:

        def scratch(file_name: str, data: bytes) -> str:
            Path(folder, file_name).write_bytes(data)
            return str(Path(folder, file_name))

        result = Path(folder, "out.bin")
        placeholders = ["-H", "32", "-S", "0", "-v", "0", scratch("in.bin", binary), str(result)]
        arguments = {**imgtool.sign.make_context("sign", placeholders).params, **options}
        arguments |= {
            "encrypt": recipient and scratch("recipient", recipient.to_pem()),
            "fix_sig_pubkey": signer and scratch("signer", signer.to_pem()),
            "fix_sig": signer and scratch("signature", base64.b64encode(signature)),
            "custom_tlv_file": [
                (tag, scratch(f"tlv{number}", files.read(Path(path), files.MIB)))
                for number, (tag, path) in enumerate(arguments["custom_tlv_file"])
            ],
        }
        try:
            # It prints how well an image has compressed.
            is_quiet = arguments["compression"] == "disabled"
            with nullcontext() if is_quiet else redirect_stdout(io.StringIO()):
                imgtool.sign.callback(**arguments)
        except Exception as error:
            cause = " ".join(str(error).split()) or type(error).__name__
            raise MerklebootError(f"{name}: imgtool: {cause}") from error
        return result.read_bytes()

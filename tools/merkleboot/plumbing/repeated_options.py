# SPDX-License-Identifier: Apache-2.0
"""Of an option that takes one value, click keeps the last. Builds rely on that; a typo does not."""

import logging
from collections.abc import Sequence

import click

logger = logging.getLogger(__name__)


def warn(command: click.Command, words: Sequence[str]) -> None:
    """Name each value that a later, different one replaces."""
    options = [option for option in command.params if isinstance(option, click.Option)]
    collectors: list[click.Parameter] = [
        click.Option([f"option{at}", *option.opts], is_flag=True)
        if option.is_flag
        else click.Option([f"option{at}", *option.opts], multiple=True, nargs=option.nargs)
        for at, option in enumerate(options)
    ]
    lenient = click.Command(None, params=collectors, add_help_option=False)
    given = lenient.make_context(None, list(words), resilient_parsing=True).params
    for at, option in enumerate(options):
        if option.is_flag or option.multiple or not (values := given[f"option{at}"]):
            continue
        if dropped := [value for value in values if value != values[-1]]:
            flag = max(option.opts, key=len)
            logger.warning("%s is repeated: using %s, not %s", flag, values[-1], ", ".join(dropped))

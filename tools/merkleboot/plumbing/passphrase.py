# SPDX-License-Identifier: Apache-2.0
"""How a caller supplies the passphrase of a key."""

from collections.abc import Callable
from pathlib import Path

# A function is called with the key's path, and only if that key needs a passphrase.
Passphrase = str | Callable[[Path], str] | None

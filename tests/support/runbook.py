# SPDX-License-Identifier: Apache-2.0
"""The commands of docs/guide/key-management.md, to run as they stand."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

from lab import ROOT

_TEXT = (ROOT / "docs/guide/key-management.md").read_text()
SET_UP, REVIVE, REVOKE = re.findall(r"```sh\n(.*?)```", _TEXT, re.DOTALL)
JOB = textwrap.dedent(re.search(r"run: \|\n(.*?)```", _TEXT, re.DOTALL)[1])


def shell(script, **variables):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, **variables}
    return subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True)

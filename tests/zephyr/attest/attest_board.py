# SPDX-License-Identifier: Apache-2.0
"""apps/attest on the running board: its console, its flash and its power."""

import hashlib
import json
import re
import struct
import subprocess
import sys
import time
from pathlib import Path

import serial

PATIENCE_SECONDS = 120
FLASH_SIZE = 1 << 20
# A new tree, and with it a checkpoint, after every four signatures.
SMALL = "gmss-m24-h3w4-h2w4"


def merkleboot(*arguments, check=True):
    command = [sys.executable, "-m", "merkleboot", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0 or not check, result.stderr
    return result


class Board:
    def __init__(self, renode, build):
        self.renode, self.build = renode, build
        self.port = str(renode.folder / "uart0")
        self.partition = build.partition("signer")
        self._console = serial.Serial(self.port, timeout=0.1)

    @property
    def digest(self):
        """Of the built image's header, protected TLVs and body."""
        image = self.build.signed_image()
        return hashlib.sha256(image[: sum(struct.unpack_from("<HHI", image, 8))]).digest()

    def close(self):
        self._console.close()

    def _read_until(self, pattern):
        text, deadline = "", time.monotonic() + PATIENCE_SECONDS
        while not re.search(pattern, text):
            assert time.monotonic() < deadline, text
            text += self._console.read(1 << 16).decode("latin-1")
        return re.sub(r"\x1b\[[0-9;]*[A-Za-z]|\r", "", text)

    def shell(self, command, until=r"mkb:(done|error).*\n"):
        self._console.reset_input_buffer()
        self._console.write(f"\x03{command}\r".encode())
        return self._read_until(until)

    def status(self):
        return dict(re.findall(r"^([a-z ]+): (\S+)$", self.shell("key status"), re.MULTILINE))

    def generate(self, key_type):
        assert "mkb:done" in self.shell(f"key generate {key_type}")
        self.save_public_key()

    def save_public_key(self):
        pem = re.search(r"-----BEGIN.*KEY-----\n", self.shell("key public"), re.DOTALL)
        Path("device.pem").write_text(pem[0])

    def provision(self, key_type, *options):
        """Flash a key from the host, and return the application's greeting."""
        merkleboot("keygen", "-k", "host.key", "-t", key_type)
        merkleboot("getpub", "-k", "host.key", "-o", "device.pem")
        options = options or ("--build", self.build.output("merkleboot.json"))
        merkleboot("provision", "-k", "host.key", *options, "partition.bin")
        Path("host.key").unlink()
        image = Path("partition.bin").read_bytes().ljust(len(self.partition), b"\xff")
        Path("partition.bin").unlink()
        return self.restart({self.partition.start: image})

    def ask_token(self, *options, key="device.pem"):
        link = ("--serial", self.port, "--timeout", PATIENCE_SECONDS, "--json")
        return merkleboot("attest", "-k", key, *link, *options, check=False)

    def token(self, *options, **key):
        result = self.ask_token(*options, **key)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def greetings(self):
        """Return the line that the application has printed at each start."""
        log = self.renode.folder / "console"
        return re.findall(r"mkb:started (.*)\n", log.read_text("latin-1"))

    def boots(self):
        return (self.renode.folder / "console").read_text("latin-1").count("Booting MCUboot")

    def await_greeting(self, number):
        self._await(lambda: len(self.greetings()) > number)
        return self.greetings()[number]

    def _await(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, (self.renode.folder / "log").read_text()
            time.sleep(0.05)

    def restart(self, pieces=None):
        """Put bytes at addresses, and return the application's greeting."""
        self._save("Operations", "pause")
        starts = len(self.greetings())
        self.renode.flash(pieces or {})
        return self.await_greeting(starts)

    def install(self):
        flash = bytearray(b"\xff" * FLASH_SIZE)
        for address, data in (
            (0, (self.build.folder / "mcuboot/zephyr/zephyr.bin").read_bytes()),
            (self.build.primary, self.build.signed_image()),
        ):
            flash[address : address + len(data)] = data
        self.renode.monitor("sysbus.nvmc CutAt -1")
        return self.restart({0: bytes(flash)})

    def _save(self, what, *before):
        """Return one of the flash controller's files. A second one shows that it is complete."""
        wanted, after = self.renode.folder / "wanted", self.renode.folder / "after"
        after.unlink(missing_ok=True)
        self.renode.monitor(
            *before, f'sysbus.nvmc Save{what} "wanted"', 'sysbus.nvmc SaveOperations "after"'
        )
        self._await(after.exists)
        return wanted.read_bytes()

    def read_partition(self):
        self.settle()
        return self._save("Flash")[self.partition.start : self.partition.stop]

    def settle(self):
        """Wait out the offline step, which starts once the shell is idle and holds the lock."""
        self.shell("key status")
        self.shell("key status")

    def operations(self):
        """Return "erase" or "program" for each flash operation so far."""
        self.settle()
        return [line.split()[0] for line in self._save("Operations").decode().splitlines()]

    def cut_power_in(self, operation):
        """Tear the flash operation of that number, counted from 0 and from now, and reset."""
        self._save("Operations", f"sysbus.nvmc CutAt {len(self.operations()) + operation}")

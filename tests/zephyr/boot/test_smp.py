# SPDX-License-Identifier: Apache-2.0
"""Uploads by a real SMP client, to the application and to MCUboot's serial recovery."""

import asyncio
import base64
import binascii
import re
import subprocess

import pytest
import serial
from release import CONFIRM, forged, refusals, started
from smpclient import SMPClient
from smpclient.requests.image_management import ImageStatesRead, ImageStatesWrite
from smpclient.requests.os_management import ResetWrite
from smpclient.transport.serial import BufferParams, SMPSerialTransport

from lab.sim import live
from lab.sim.renode import Run, simulate

pytestmark = pytest.mark.simulated
RUNNING, NOTHING = b"application: running", b"Enter the serial recovery mode"


@pytest.fixture
def board():
    with live.running() as board:
        yield board


@pytest.fixture
def wait_for(board):
    with serial.Serial(str(board.folder / "uart0"), timeout=120) as console:

        def read(end):
            text = console.read_until(end)
            assert text.endswith(end), text.decode()
            return text.decode()

        yield read


def upload(board, image, mark_for_test):
    """Upload and reset. Return how many images the device listed in between."""

    async def session():
        transport = SMPSerialTransport(BufferParams(line_length=128, line_buffers=2))
        async with SMPClient(transport, str(board.folder / "uart1"), timeout_s=60) as client:
            async for _ in client.upload(image):
                pass
            listed = (await client.request(ImageStatesRead())).images
            if mark_for_test:
                await client.request(ImageStatesWrite(hash=listed[1].hash))
            await client.request(ResetWrite())
            return len(listed)

    return asyncio.run(session())


@pytest.mark.needs_file("boot/zephyr/subsys/mgmt/mcumgr/grp/img_mgmt")
def test_upgrade_through_the_application(release, board, wait_for):
    board.flash(release.flash(release.slot(0, release.sign(1))))
    assert started(wait_for(RUNNING)) == [1]
    new = release.sign(f"2.{CONFIRM}")

    upload(board, forged(new), mark_for_test=True)
    console = wait_for(RUNNING)
    assert (started(console), refusals(console)) == ([1], ["invalid signature"])

    upload(board, new, mark_for_test=True)
    assert started(wait_for(RUNNING)) == [2, 2]


@pytest.mark.needs("BOOT_SERIAL_NO_APPLICATION")
def test_serial_recovery(release, board, wait_for):
    board.flash(release.flash())
    wait_for(NOTHING)
    image = release.sign(1)

    assert upload(board, forged(image), mark_for_test=False) == 0
    console = wait_for(NOTHING)
    assert (started(console), set(refusals(console))) == ([], {"invalid signature"})

    assert upload(board, image, mark_for_test=False) == 1
    assert started(wait_for(RUNNING)) == [1]


@pytest.mark.needs("BOOT_SERIAL_NO_APPLICATION")
def test_request_that_comes_as_recovery_goes_to_sleep_is_answered(build, release):
    """MCUboot looks for a line, and then sleeps without looking again.

    A UART that hands over all of a line between the two leaves no interrupt to wake it.
    """
    packet = bytes(ResetWrite())
    packet += binascii.crc_hqx(packet, 0).to_bytes(2, "big")
    line = b"\x06\x09" + base64.b64encode(len(packet).to_bytes(2, "big") + packet) + b"\n"
    objdump = ["arm-none-eabi-objdump", "--disassemble=boot_serial_start", build.mcuboot.elf]
    (sleep,) = re.findall(r"(\w+):.*\tbl\t.*cpu_idle>", subprocess.check_output(objdump, text=True))
    send = f"[machine['sysbus.uart1'].WriteChar(byte) for byte in {list(line)}]"
    hook = f'sysbus.cpu AddHook 0x{sleep} "cpu.RemoveHooksAt(0x{sleep}); {send}"'
    # An empty line takes it once round its loop.
    commands = ['emulation RunFor "0.3"', hook, "sysbus.uart1 WriteChar 10"]
    (outcome,) = simulate([Run(release.flash(), 1, commands=commands)])
    assert outcome.console.count("Starting bootloader") == 2, outcome.console

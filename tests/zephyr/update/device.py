# SPDX-License-Identifier: Apache-2.0
"""The running application, through smpclient and its shell."""

import asyncio
import re

import serial
from smpclient import SMPClient
from smpclient.exceptions import SMPUploadError
from smpclient.requests.image_management import ImageStatesRead, ImageStatesWrite
from smpclient.requests.os_management import ResetWrite
from smpclient.transport.serial import BufferParams, SMPSerialTransport
from test_smp import RUNNING

import images


def digest(image):
    return images.split(image)[1][0][1]


def small(release, version, *options, key=1):
    """Return a signed application that only says its version, and so is quick to upload."""
    return release.for_slot(0, version, *options, key=key)


class Device:
    def __init__(self, board, wait_for, flash):
        self.board, self.wait_for = board, wait_for
        board.flash(flash)
        self.console = wait_for(RUNNING)

    def _session(self, talk):
        async def session():
            transport = SMPSerialTransport(BufferParams(line_length=128, line_buffers=2))
            async with SMPClient(transport, str(self.board.folder / "uart1"), timeout_s=60) as smp:
                return await talk(smp)

        return asyncio.run(session())

    def request(self, request):
        return self._session(lambda smp: smp.request(request))

    def upload(self, image, until=None):
        """Return the reason for a refusal, or None. With `until`, stop at that offset."""

        async def talk(smp):
            async for offset in smp.upload(image, use_sha=False):
                if until is not None and offset >= until:
                    break

        try:
            return self._session(talk)
        except SMPUploadError as error:
            return error.args[0].rsn

    def install(self, image, confirm=False):
        """Ask for the upgrade. Return the reason for a refusal, mcumgr's error, or None."""
        answer = self.request(ImageStatesWrite(hash=digest(image), confirm=confirm))
        return answer.err.rc.name if hasattr(answer, "err") else getattr(answer, "rsn", None)

    def listed(self):
        return [image.hash for image in self.request(ImageStatesRead()).images]

    def reset(self):
        self.request(ResetWrite())
        self.console = self.wait_for(RUNNING)
        return self.console

    def shell(self, command, end):
        with serial.Serial(str(self.board.folder / "uart0")) as console:
            console.write(command.encode() + b"\r")
        return re.sub(r"\x1b\[\d*(;\d+)?[A-Za-z]", "", self.wait_for(end))

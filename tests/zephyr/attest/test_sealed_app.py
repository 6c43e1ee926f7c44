# SPDX-License-Identifier: Apache-2.0
"""apps/attest with its key sealed, under an MCUboot with a measured boot, in Renode."""

from pathlib import Path

import cbor2
import pytest
from attest_board import SMALL, merkleboot

from merkleboot import public_key
from outside_verifier import verified_images

ROOTS = 0x10000080
MINE, ANOTHERS = bytes(range(32)), bytes(range(1, 33))


@pytest.fixture(autouse=True)
def roots(renode):
    set_roots(renode, MINE)


def set_roots(renode, roots):
    renode.monitor(*(f"sysbus WriteByte {ROOTS + at} {byte}" for at, byte in enumerate(roots)))


def test_the_token_has_what_mcuboot_measured(board):
    board.provision("gmss-m32-h5w4-h5w4")
    board.token("--token", "token.cbor", "--image", board.build.output("zephyr.signed.bin"))
    token = Path("token.cbor").read_bytes()
    nonce = cbor2.loads(cbor2.loads(token).value[2])[10]
    # The slot's header would say 1.2.3+4.
    expected = [("image-0", "1.2.3", "sha-256", board.digest)]
    assert verified_images(public_key("device.pem", "raw"), token, nonce) == expected


def test_a_dump_does_not_mount_on_another_device(board):
    board.generate(SMALL)
    assert board.token()["index"] == 0
    dump = board.read_partition()
    for roots in (ANOTHERS, bytes(32)):
        set_roots(board.renode, roots)
        assert "seal" in board.restart()
        assert "seal" in board.ask_token().stderr
        assert "mkb:error" in board.shell(f"key generate {SMALL}")
        assert board.read_partition() == dump
    set_roots(board.renode, MINE)
    assert "with a key" in board.restart()
    assert board.token()["index"] == 1


def test_a_provisioned_key_is_sealed_through_a_power_cut(board):
    geometry = ("--build", board.build.output("merkleboot.json"))
    merkleboot("provision-batch", "-t", SMALL, "-n", 1, *geometry, "lot")
    clear = {board.partition.start: Path("lot/device-000001.bin").read_bytes()}
    before = len(board.operations())
    assert "with a key" in board.restart(clear)
    count = len(board.operations()) - before

    for number, operation in enumerate((0, count // 2, count - 1)):
        board.cut_power_in(operation)
        boots = board.boots()
        assert board.restart(clear) == "with a key"
        assert board.boots() == boots + 2
        history = ("--history", f"{number}.db")
        assert board.token(*history, key="lot/public-keys.csv")["device"] == "device-000001"
        set_roots(board.renode, ANOTHERS)
        assert "seal" in board.restart()
        set_roots(board.renode, MINE)

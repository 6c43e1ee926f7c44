# SPDX-License-Identifier: Apache-2.0
"""`merkleboot attest` and apps/attest, under MCUboot in Renode."""

import json
import re
from pathlib import Path

import cbor2
import pyhsslms
from attest_board import PATIENCE_SECONDS, SMALL, merkleboot

from outside_verifier import verified_images


def attempt(board, image=None):
    image = image or board.build.output("zephyr.signed.hex")
    options = ("--port", board.port, "--timeout", PATIENCE_SECONDS, "--image", image, "--json")
    return merkleboot("attest", "-k", "device.pem", *options, check=False)


def attest(board, image=None):
    result = attempt(board, image)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["index"]


def field(name, reply):
    return bytes.fromhex("".join(re.findall(rf"mkb:{name} (\w+)", reply)))


def test_the_shell_makes_one_key_which_attests_until_it_is_used_up(board):
    assert "mkb:error no key in the partition" in board.shell("key status")
    Path("device.pem").write_bytes(bytes.fromhex("00000001 00000005 00000003") + bytes(48))
    assert "the device refused: no key in the partition" in board.ask_token().stderr
    assert "mkb:error" in board.shell("key generate gmss-m32-h1w4")
    board.generate("gmss-m24-h2w4")
    assert "already holds a key" in board.shell(f"key generate {SMALL}")
    assert merkleboot("getpub", "-k", "device.pem").stdout == Path("device.pem").read_text()

    assert [attest(board) for _ in range(3)] == [0, 1, 2]
    assert "with a key" in board.restart()
    assert board.status() == {
        "type": "gmss-m24-h2w4",
        "used": "3",
        "remaining": "1",
        "erases": "1",
        "retired sectors": "0",
    }
    assert attest(board) == 3
    assert "no signatures left" in attempt(board).stderr


def test_only_the_right_upper_leaf_spends_a_signature(board):
    board.generate(SMALL)
    before, nonce = board.operations(), "5a" * 32
    assert "mkb:done" in board.shell(f"attest offer {nonce}")
    for arguments in (f"{nonce} {'00' * 24}", f"{nonce} 00", f"{nonce} {'z' * 48}", "5a 00"):
        reply = board.shell(f"attest sign {arguments}")
        assert "mkb:error" in reply and "mkb:signature" not in reply
    assert board.operations() == before
    assert attest(board) == 0


def test_power_cuts_while_signing_cost_indices_but_never_repeat_one(board):
    board.generate(SMALL)
    seen = [attest(board) for _ in range(3)]
    before = len(board.operations())
    seen.append(attest(board))
    # A tree's last signature: the mark that spends it, then the offline step's checkpoint.
    mark, *checkpoint = board.operations()[before:]
    assert (mark, checkpoint[0]) == ("program", "erase")
    last = len(checkpoint)

    # In the mark, the first erase, the state, the last header, and the mark that opens it.
    for operation in (0, 1, last // 2, last - 2, last):
        while seen[-1] % 4 != 2:
            seen.append(attest(board))
        starts = len(board.greetings())
        board.cut_power_in(operation)
        result = attempt(board)
        if operation == 0:
            assert "the device restarted" in result.stderr
        else:
            seen.append(json.loads(result.stdout)["index"])
        assert board.await_greeting(starts) == "with a key"
        assert int(board.status()["used"]) % 4 == 0
        seen.append(attest(board))

    # The torn mark counts as spent.
    assert seen == [index for index in range(25) if index != 7]
    assert board.status()["retired sectors"] == "0"


def test_ruined_flash_is_named_and_left_alone(board):
    ruined = bytes(range(256)) * (len(board.partition) // 256)
    assert "damaged" in board.restart({board.partition.start: ruined})
    assert "mkb:error key state is damaged" in board.shell(f"attest offer {'00' * 32}")
    assert board.read_partition() == ruined


def test_restored_flash_raises_the_alarm(board):
    board.generate(SMALL)
    backup = board.read_partition()
    assert attest(board) == 0
    assert "with a key" in board.restart({board.partition.start: backup})
    result = attempt(board)
    assert (result.returncode, "ALARM" in result.stderr) == (1, True)
    assert "ALARM" in board.ask_token().stderr
    assert board.status()["used"] == "0"


def test_an_upgrade_keeps_the_key_and_changes_the_digest(board):
    board.generate(SMALL)
    assert attest(board) == 0
    slot = board.build.partition("slot1")
    if board.build.has("BOOT_SWAP_USING_OFFSET"):
        slot = slot[0x1000:]
    merkleboot(
        *("sign", "-k", board.build.folder / "test.key", "--effort", 0, "--version", "2.0.0"),
        *("--header-size", 0x200, "--slot-size", len(slot), "--align", 4, "--pad", "--confirm"),
        # A protected TLV, which the application has to step over.
        *("--security-counter", 2, board.build.output("zephyr.bin"), "update.bin"),
    )
    assert "with a key" in board.restart({slot.start: Path("update.bin").read_bytes()})
    assert "the device runs image" in attempt(board).stderr
    assert attest(board, "update.bin") == 2
    assert board.token("--image", "update.bin")["images"][0]["version"] == "2.0.0+0"


def test_a_key_of_the_default_type_from_the_host(board):
    assert "with a key" in board.provision("gmss-m32-h10w4-h5w4")
    assert [attest(board) for _ in range(2)] == [0, 1]
    assert board.status()["remaining"] == str(2**15 - 2)


def test_pyhsslms_accepts_the_statement_that_the_manual_describes(board):
    """A key of one layer takes any upper leaf, so our host tool plays no part in the exchange."""
    assert "with a key" in board.provision("gmss-m32-h5w4")
    nonce = bytes(range(32))
    offer = board.shell(f"attest offer {nonce.hex()}")
    answer = board.shell(f"attest sign {nonce.hex()} {'00' * 32}")
    statement = b"merkleboot attestation 1\0" + nonce + field("digest", offer)
    key = pyhsslms.HssPublicKey.deserialize(field("key", offer))
    assert key.verify(statement, field("signature", offer) + field("signature", answer))


def test_others_verify_the_token_of_a_device_from_a_batch(board):
    record = board.build.output("merkleboot.json")
    merkleboot("provision-batch", "-t", "gmss-m32-h10w4-h5w4", "-n", 2, "--build", record, "lot")
    image = Path("lot/device-000002.bin").read_bytes()
    assert "with a key" in board.restart({board.partition.start: image})
    answer = board.token("--token", "token.cbor", key="lot/public-keys.csv")
    assert (answer["device"], answer["index"]) == ("device-000002", 0)

    key = bytes.fromhex(Path("lot/public-keys.csv").read_text().split(",")[-1])
    token = Path("token.cbor").read_bytes()
    nonce = cbor2.loads(cbor2.loads(token).value[2])[10]
    assert verified_images(key, token, nonce) == [("image-0", "0.0.0+0", "sha-256", board.digest)]


def test_generation_goes_on_after_a_reset(board):
    key_type = "gmss-m24-h9w3-h2w2"
    whole = board.shell(f"key generate {key_type}").count(".")
    assert "no key" in board.install()
    board.shell(f"key generate {key_type}", until=rf"^([^.]*\.){{{whole * 3 // 5}}}")
    assert "no key" in board.restart()
    rest = board.shell(f"key generate {key_type}")
    assert ("mkb:done" in rest, rest.count(".") <= whole * 3 // 5) == (True, True), (whole, rest)
    board.save_public_key()
    assert board.token()["index"] == 0


def test_a_failed_mount_names_memory_size_or_geometry(board):
    def geometry(size=0x10000, write_size=4):
        return ("--size", size, "--sector-size", 4096, "--write-size", write_size)

    assert "too little memory" in board.provision("gmss-m32-h5w1-h5w1", *geometry())
    assert "the device refused: too little memory" in board.ask_token().stderr
    assert "wrong partition size" in board.provision(SMALL, *geometry(size=0x8000))
    assert "wrong flash geometry" in board.provision(SMALL, *geometry(write_size=8))
    assert "mkb:error wrong flash geometry" in board.shell("key status")
    assert "no key" in board.install()
    assert "mkb:error too little memory" in board.shell("key generate gmss-m32-h10w4-h10w4")

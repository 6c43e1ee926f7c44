# SPDX-License-Identifier: Apache-2.0
"""Attestation over mcumgr's UDP transport, in an application that has no code for it.

It runs on native_sim, with the host's sockets, and with no bootloader: the test fills the slots.
"""

import socket
import subprocess
from pathlib import Path

import pytest
from project import RELEASE

import merkleboot

pytestmark = pytest.mark.skipif(RELEASE < (4, 3), reason="these settings are Zephyr 4.3's")

OPTIONS = """
    MERKLEBOOT MERKLEBOOT_SIGNER MERKLEBOOT_ATTEST MERKLEBOOT_ATTEST_MOUNT BOOTLOADER_MCUBOOT
    IMG_MANAGER STREAM_FLASH ZCBOR NET_BUF MCUMGR MCUMGR_TRANSPORT_UDP MCUMGR_TRANSPORT_UDP_IPV4
    MCUMGR_TRANSPORT_UDP_AUTOMATIC_INIT NETWORKING NET_IPV4 NET_UDP NET_DRIVERS NET_SOCKETS
    NET_SOCKETS_OFFLOAD NET_NATIVE_OFFLOADED_SOCKETS ENTROPY_GENERATOR
"""
OVERLAY = """
/ { chosen { merkleboot,signer-partition = &signer_partition; }; };
&flash0 {
    partitions {
        slot2_partition: partition@100000 { reg = <0x100000 0x10000>; };
        slot3_partition: partition@110000 { reg = <0x110000 0x10000>; };
        signer_partition: partition@120000 { reg = <0x120000 0x10000>; };
    };
};
"""


@pytest.fixture
def port(project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.socket(type=socket.SOCK_DGRAM) as free:
        free.bind(("127.0.0.1", 0))
        number = free.getsockname()[1]
    settings = [f"{name}=y" for name in OPTIONS.split()]
    settings += ["UPDATEABLE_IMAGE_NUMBER=2", "HEAP_MEM_POOL_SIZE=4096", "NET_L2_ETHERNET=n"]
    settings += [
        f"MCUMGR_TRANSPORT_UDP_PORT={number}",
        "MCUMGR_TRANSPORT_NETBUF_USER_DATA_SIZE=128",
    ]
    project.append("prj.conf", "".join(f"CONFIG_{setting}\n" for setting in settings))
    # CONFIG_BOOTLOADER_MCUBOOT needs this, which native_sim lacks.
    project.append(
        "Kconfig", 'config HAS_FLASH_LOAD_OFFSET\n\tdefault y\nsource "Kconfig.zephyr"\n'
    )
    project.append("app.overlay", OVERLAY)
    return number


def build(project, *options):
    command = ["west", "build", "-b", "native_sim", "-d", project.build.folder, project.source]
    result = subprocess.run([*command, "--", *options], capture_output=True, text=True)
    return result.returncode, " ".join((result.stdout + result.stderr).split())


def test_two_images_are_attested_over_udp(project, port):
    status, output = build(project)
    assert status == 0, output[-2000:]
    Path("app.bin").write_bytes(bytes(1000))
    for name, version in (("first.bin", "1.0.0"), ("second.bin", "2.3.4+5")):
        options = ["-H", "0x200", "--pad-header", "-S", "0x10000", "-v", version]
        merkleboot.sign_image(project.key, "app.bin", name, imgtool_options=options, effort=0)
    geometry = {"size": 0x10000, "sector_size": 4096, "write_size": 1}
    merkleboot.provision_batch("gmss-m32-h5w4-h5w4", "lot", count=1, **geometry)
    flash = bytearray(b"\xff" * 0x200000)
    pieces = {0xC000: "first.bin", 0x100000: "second.bin", 0x120000: "lot/device-000001.bin"}
    for address, name in pieces.items():
        data = Path(name).read_bytes()
        flash[address : address + len(data)] = data
    Path("flash.bin").write_bytes(flash)

    with subprocess.Popen([project.build.folder / "zephyr/zephyr.exe", "--rt"]) as device:
        try:
            options = {"udp": f"127.0.0.1:{port}", "image": ["first.bin", "second.bin"]}
            answers = [merkleboot.attest("lot/public-keys.csv", **options) for _ in range(3)]
        finally:
            device.kill()
    assert [answer["index"] for answer in answers] == [0, 1, 2]
    assert [image["version"] for image in answers[0]["images"]] == ["1.0.0+0", "2.3.4+5"]


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("MCUBOOT_BOOTLOADER_MODE_DIRECT_XIP", "only MCUboot knows which slot it has booted"),
        ("MERKLEBOOT_ATTEST_MEASURED_BOOT", "the application needs CONFIG_RETENTION"),
    ],
)
def test_a_build_that_could_not_tell_what_runs_stops(project, port, option, cause):
    status, output = build(project, f"-DCONFIG_{option}=y")
    assert (status != 0, cause in output) == (True, True), output

# SPDX-License-Identifier: Apache-2.0
"""A test's `bootloader` is built in each of its modes, for each MCUboot that has the mode."""

import re
import subprocess
from pathlib import Path

import pytest
import variants
from bootloader import MODES, Builder

from lab import firmware

# One for each interface: 2.4 and 2.5 have that of 2.3, which a quick run takes alone.
MINORS = (1, 2, 3)


def pytest_addoption(parser):
    parser.addoption("--mcuboot", type=Path, help="MCUboot's source, to use for the stand-in")


def pytest_configure(config):
    config.addinivalue_line("markers", "modes(*names): the upgrade modes to run in; default all")
    config.addinivalue_line("markers", "two_images: the bootloader has two")
    config.addinivalue_line("markers", "real_mcuboot: the stand-in does not go so far")


def minors(config, scratch):
    if (mcuboot := config.getoption("--mcuboot", None)) is None:
        return MINORS
    script = scratch / "minor.cmake"
    script.write_text(
        f'include("{firmware.CORE}/compat.cmake")\n'
        'merkleboot_mcuboot_minor(minor "${FOLDER}")\nmessage("minor ${minor}")'
    )
    command = ["cmake", f"-DFOLDER={mcuboot}", "-P", script]
    text = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    return [int(re.findall(r"minor (\d)", text)[0])]


def pytest_generate_tests(metafunc):
    if "bootloader" not in metafunc.fixturenames:
        return
    marker = metafunc.definition.get_closest_marker("modes")
    builds = [
        pytest.param(
            (minor, mode), id=f"2.{minor}-{mode}", marks=[] if minor == 3 else pytest.mark.slow
        )
        for minor in minors(metafunc.config, metafunc.config.cache.mkdir("glue"))
        for mode in (marker.args if marker else MODES)
        if mode != "offset" or minor > 1
    ]
    metafunc.parametrize("bootloader", builds, indirect=True)


def pytest_collection_modifyitems(config, items):
    """Leave out what this MCUboot, or the stand-in, cannot do."""
    mcuboot = config.getoption("--mcuboot", None)

    def applies(item):
        if "bootloader" not in item.fixturenames:
            return True
        _, mode = item.callspec.params["bootloader"]
        is_served = mcuboot or not item.get_closest_marker("real_mcuboot")
        return is_served and variants.is_possible(mode, mcuboot)

    config.hook.pytest_deselected(items=[item for item in items if not applies(item)])
    items[:] = filter(applies, items)


@pytest.fixture(scope="session")
def builder(request, tmp_path_factory):
    return Builder(tmp_path_factory.mktemp("glue"), request.config.getoption("--mcuboot", None))


@pytest.fixture
def bootloader(request, builder):
    return builder.build(*request.param, 2 if request.node.get_closest_marker("two_images") else 1)

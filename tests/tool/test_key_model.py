# SPDX-License-Identifier: Apache-2.0
"""Random lives of a key: no index signs two messages, and none is lost that the runbook keeps.

Every operation runs in a fork, with an empty state folder, so that the key file alone must hold.
"""

import itertools
import os
import re
import shutil
import signal
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.errors import Flaky
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

import faults
import merkleboot
from merkleboot import MerklebootError
from merkleboot.keystore import keyformat
from merkleboot.keystore.keyfile import KeyFile, Update
from merkleboot.plumbing import journal
from support import RAW_OPTIONS

# With the place of the index in a blob's signature.
TYPES = {
    "lms-sha256_m24_h5_w1": slice(4, 8),
    "xmssmt-sha2_20/4_192": slice(0, 3),
    "gmss-m24-h3w2-h2w2": None,
}
NAMES = "abc"
GEOMETRY = {"size": 0x8000, "sector_size": 4096, "write_size": 4}
ENDS = {0, faults.REFUSED, faults.NO_SPACE, faults.INTERRUPTED}
ENDS |= {-signal.SIGKILL, -signal.SIGTERM, -signal.SIGXFSZ}

picks = st.integers(0, 5)
at_disk_call = st.tuples(
    st.just(faults.before_disk_call),
    st.integers(0, 80).map(lambda n: 4 * n),
    st.sampled_from([faults.die, faults.limit_files, faults.ctrl_c, faults.terminate]),
)
in_commit = st.tuples(st.just(faults.die_in_commit), st.integers(0, 2), st.integers(0, 12))
any_fault = st.none() | in_commit | at_disk_call
# What becomes of the file's name straight afterwards, while a journal may be there.
moves = st.sampled_from(["stays", "renamed", "swapped", "renamed with its journal", "used away"])


def attempt(work, *arguments, **options):
    try:
        return work(*arguments, **options) or True
    except MerklebootError:
        return None


def key_names():
    return [name for name in NAMES if Path(name).exists()]


def range_of(name):
    status = merkleboot.key_status(name)
    return range(status["next_index"], status["next_index"] + status["remaining"])


def sort_out_journals():
    """Do as the runbook says: each journal goes to its file, or else is deleted."""
    for held in [stray.rename(f"{stray}.held") for stray in sorted(Path().glob("?-journal"))]:
        for name in [held.name[0], *key_names()]:
            if Path(name).exists():
                shutil.copy(held, f"{name}-journal")
                attempt(merkleboot.public_key, name)
                Path(f"{name}-journal").unlink(missing_ok=True)
        held.unlink()


class KeyLife(RuleBasedStateMachine):
    unused_keys: Path
    seen: Counter
    failures: list

    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.home = self.stack.enter_context(faults.in_quick_folder())
        for folder in ("keys", "out"):
            Path(folder).mkdir()
        os.chdir("keys")
        self.numbers = itertools.count()
        # For each index, the message that it signed.
        self.signed = {}
        # Each split or provisioning that was begun, to be run again: its target and its call.
        self.begun = []
        # How many indices may be neither signed nor usable.
        self.may_lose = 0

    def teardown(self):
        self.failures.extend(filter(None, [sys.exc_info()[1]]))
        self.stack.close()

    @initialize(key_type=st.sampled_from([*TYPES, *[*TYPES][:1] * 2]))
    def keygen(self, key_type):
        self.key_type = key_type
        shutil.copy(self.unused_keys / key_type.replace("/", ""), "a")
        self.capacity = merkleboot.key_status("a")["capacity"]
        self.ranges = {"a": range(self.capacity)}

    def pick(self, number):
        return key_names()[number % len(key_names())]

    def run(self, work, fault=None):
        def child():
            if fault:
                fault[0](*fault[1:])
            work()

        faults.forget_records()
        end = faults.wait(faults.fork(child))
        assert end in ENDS
        self.seen[f"end {end}"] += 1
        return end

    def sign(self, name, message, output, as_image=False):
        source, target = self.home / f"{output}.in", self.home / f"out/{message}-{output}"
        source.write_text(str(message))
        if as_image or TYPES[self.key_type] is None:
            options = {"imgtool_options": RAW_OPTIONS, "effort": 0}
            merkleboot.sign_image(name, source, target.with_suffix(".bin"), **options)
        else:
            merkleboot.sign_blob(name, source, target.with_suffix(".sig"))

    def move(self, name, how, worth=0):
        """Parting a file from its journal may lose what the killed command was taking."""
        free = [other for other in NAMES if other not in key_names()]
        others = [other for other in key_names() if other != name]
        has_journal = Path(f"{name}-journal").exists()
        if how == "stays":
            return
        self.seen[f"{how}, journal {has_journal}"] += 1
        if how == "used away":
            Path(name).rename("away")
            number = next(self.numbers)
            self.run(lambda: self.sign("away", number, number))
            Path("away").rename(name)
            self.may_lose += worth * has_journal
        elif how == "swapped" and others:
            Path(name).rename("away")
            Path(others[0]).rename(name)
            Path("away").rename(others[0])
            self.may_lose += worth * has_journal
        elif free and not Path(f"{free[0]}-journal").exists():
            Path(name).rename(free[0])
            if has_journal and how == "renamed with its journal":
                Path(f"{name}-journal").rename(f"{free[0]}-journal")
            else:
                self.may_lose += worth * has_journal

    @rule(key=picks, as_image=st.booleans(), fault=any_fault, how=moves)
    def sign_once(self, key, as_image, fault, how):
        name, number = self.pick(key), next(self.numbers)
        end = self.run(lambda: self.sign(name, number, number, as_image), fault)
        self.may_lose += bool(fault and end)
        self.move(name, how)

    @rule(key=picks, link=st.sampled_from([os.link, os.symlink]), fault=any_fault)
    def sign_through_a_link(self, key, link, fault):
        link(self.pick(key), "link")
        number = next(self.numbers)
        end = self.run(lambda: self.sign("link", number, number), fault)
        self.may_lose += bool(fault and end)
        Path("link").unlink()

    @rule(key=picks, is_one_message=st.booleans())
    def sign_in_threads_and_forks(self, key, is_one_message):
        name, outputs = self.pick(key), [next(self.numbers) for _ in range(4)]
        jobs = [(name, outputs[0] if is_one_message else output, output) for output in outputs]

        def crowd():
            is_done = threading.Event()

            def watch():
                while not is_done.wait(0.001):
                    attempt(merkleboot.key_status, name)

            with ThreadPoolExecutor(3) as pool:
                watcher = pool.submit(watch)
                threads = [pool.submit(attempt, self.sign, *job) for job in jobs[:2]]
                children = [faults.fork(self.sign, *job) for job in jobs[2:]]
                ends = {*map(faults.wait, children)}
                is_done.set()
            assert ends <= {0, faults.REFUSED}
            for future in (watcher, *threads):
                future.result()

        before = len(self.signed)
        assert self.run(crowd) == 0
        self.collect_signatures()
        assert len(self.signed) - before <= (1 if is_one_message else 4), "one input, two leaves"

    @rule(key=picks, by=st.integers(0, 3), fault=any_fault, how=moves)
    def advance(self, key, by, fault, how):
        name = self.pick(key)
        start = self.ranges[name].start
        end = self.run(lambda: merkleboot.advance_key(name, to=start + by), fault)
        # A key of several layers gives up the rest of a tree, which may be one of the highest.
        rest = {"lms": 0, "xms": 1 << 15, "gms": 8}[self.key_type[:3]]
        self.may_lose += by and by + rest
        self.move(name, how)
        if end == 0 and how == "stays":
            assert range_of(name).start >= start + by

    @rule(key=picks, count=st.integers(1, 6), fault=any_fault, how=moves)
    def split_or_provision(self, key, count, fault, how):
        name, free = self.pick(key), [other for other in NAMES if other not in key_names()]
        if self.key_type.startswith("gmss"):
            target, worth = f"flash{next(self.numbers)}.bin", self.capacity

            def call(name):
                merkleboot.provision(name, target, **GEOMETRY)
        else:
            target = f"part{next(self.numbers)}"
            worth = count if self.key_type.startswith("lms") else 2 << 15

            def call(name):
                merkleboot.split_key(name, target, count)

        self.begun.append((target, call))
        self.run(lambda: call(name), fault)
        if Path(target).exists():
            self.begun.pop()
        self.move(name, how, worth)
        free = [other for other in free if not Path(other).exists()]
        if Path(target).exists() and target.startswith("part") and free:
            Path(target).rename(free[0])

    @rule(fault=any_fault)
    def follow_the_runbook(self, fault):
        sort_out_journals()
        self.run(self.finish_handovers, fault)

    def finish_handovers(self):
        for name in key_names():
            for unfinished in KeyFile(Path(name)).handovers():
                if Path(unfinished.draft).exists():
                    dict(self.begun)[unfinished.target.name](name)

    def collect_signatures(self):
        for path in self.home.glob("out/[0-9]*"):
            if path.suffix == ".bin":
                index = merkleboot.image_info(path)["signatures"][0]["index"]
            else:
                index = int.from_bytes(path.read_bytes()[TYPES[self.key_type]], "big")
            message = path.name.split("-")[0]
            assert self.signed.setdefault(index, message) == message, "an index signed twice"
            self.seen["signatures"] += 1
            path.unlink()

    @contextmanager
    def in_a_copy(self):
        """Looking at a key file plays its journal, which the next step is to find."""
        os.chdir(shutil.copytree(self.home / "keys", self.home / "copy"))
        try:
            yield
        finally:
            os.chdir(self.home / "keys")
            shutil.rmtree(self.home / "copy")

    @invariant()
    def each_index_is_in_one_place(self):
        self.collect_signatures()
        faults.forget_records()
        with self.in_a_copy():
            sort_out_journals()
            self.finish_handovers()
            self.ranges = {name: range_of(name) for name in key_names()}
            places = [*self.ranges.values(), *map(range_of, Path().glob("part*"))]
            # Whatever is left over must not pass for a key, or for a partition.
            for path in Path().glob(".*"):
                assert not attempt(merkleboot.key_status, path), "a draft can sign"
                assert path.read_bytes().startswith(b"SQLite") or not any(path.read_bytes())
            for _ in Path().glob("flash*"):
                (name,) = key_names()
                entry = merkleboot.key_log(name)[-1]
                assert entry["kind"] == "provision", "a key and its partition can both sign"
                places.append(range(entry["index"], self.capacity))
        places = [*filter(None, places), *(range(index, index + 1) for index in self.signed)]
        places.sort(key=lambda place: place.start)
        for low, high in itertools.pairwise(places):
            assert low.stop <= high.start, "an index is in two places"
        lost = self.capacity - sum(map(len, places))
        assert 0 <= lost <= self.may_lose, "indices lost"
        # What one step did not lose is no excuse for the next, unless a journal may yet decide.
        if not any(Path().glob("*-journal")):
            self.may_lose = lost


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    KeyLife.unused_keys = tmp_path_factory.mktemp("unused")
    for key_type in TYPES:
        merkleboot.generate_key(KeyLife.unused_keys / key_type.replace("/", ""), key_type)

    def run(lives, number=1):
        KeyLife.seen, KeyLife.failures = Counter(), []
        chosen = settings(
            max_examples=lives,
            stateful_step_count=12,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        )
        run_state_machine_as_test(seed(number)(lambda: KeyLife()), settings=chosen)
        return KeyLife.seen

    return run


def test_a_few_lives(live):
    assert live(4)["end 0"]


@pytest.mark.usefixtures("live")
def test_a_journal_finds_its_file_beside_another_files_journal():
    KeyLife.seen, KeyLife.failures = Counter(), []
    life = KeyLife()
    with life.stack:
        life.keygen("lms-sha256_m24_h5_w1")
        life.split_or_provision(key=0, count=2, fault=None, how="stays")
        life.split_or_provision(key=0, count=1, fault=(faults.die_in_commit, 0, 10), how="renamed")
        life.each_index_is_in_one_place()
        life.split_or_provision(key=0, count=1, fault=(faults.die_in_commit, 2, 10), how="swapped")
        assert [path.name for path in sorted(Path().glob("?-*"))] == ["a-journal", "b-journal"]
        life.each_index_is_in_one_place()


@pytest.mark.slow
def test_many_lives(live):
    seen = live(int(os.environ.get("KEY_LIVES", 40)), number=2)
    print(seen)
    assert all(seen[f"end {end}"] for end in (0, faults.REFUSED, -signal.SIGKILL, -signal.SIGXFSZ))
    assert seen["swapped, journal True"] + seen["used away, journal True"]


def save_usable(db, row, draft, is_usable=True, real=keyformat.save):
    real(db, row, draft)


@contextmanager
def no_claim(_key, _purpose):
    yield


def skip_the_spend(update, purpose, *rest, real=Update.commit):
    if purpose.kind != "blob":
        real(update, purpose, *rest)


def spend_two(update, purpose, index, *rest, real=Update.commit):
    real(update, purpose, index + (purpose.kind in ("image", "blob") and not rest), *rest)


# What each shows as, and the changes that make it.
INJECTED = {
    "any journal is played": (
        "is damaged|signed twice|two places|indices lost|another key",
        (journal, "stray", lambda *_: None),
    ),
    "a draft is a key at once": ("a draft can sign", (keyformat, "save", save_usable)),
    "a spend is not stored": (
        "signed twice|two places",
        (Update, "commit", skip_the_spend),
        (KeyFile, "log_signature", lambda *_: None),
    ),
    "a signature spends two leaves": ("indices lost", (Update, "commit", spend_two)),
    "signers of one input do not wait": ("two leaves", (KeyFile, "claim", no_claim)),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", INJECTED)
def test_an_injected_fault_is_found(live, monkeypatch, fault):
    symptom, *changes = INJECTED[fault]
    for change in changes:
        monkeypatch.setattr(*change)
    # Hypothesis reports a race that it cannot repeat as an error of its own.
    with pytest.raises((AssertionError, MerklebootError, Flaky)):
        live(300)
    assert re.search(symptom, str(KeyLife.failures[0]))

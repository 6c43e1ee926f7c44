# SPDX-License-Identifier: Apache-2.0
"""Runs the library in a fork of this process, and interrupts it."""

import itertools
import os
import re
import resource
import shutil
import signal
import sys
import tempfile
import traceback
from contextlib import contextmanager
from pathlib import Path

import merkleboot
from merkleboot.keystore import database
from merkleboot.plumbing import journal

# How a fork ends when the library refuses.
REFUSED = 3
NO_SPACE = 4
INTERRUPTED = 5
PAGE = 4096
# The calls by which anything reaches a disk.
DISK_CALLS = {
    *("execute", "executemany", "backup", "open", "write", "flush", "fsync", "close"),
    *("link", "rename", "replace", "unlink"),
}


def fork(work, *arguments):
    if pid := os.fork():
        return pid
    status = 0
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        # A deadlock is to fail the test, not to hang it.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(120)
        work(*arguments)
    except merkleboot.MerklebootError as error:
        status = NO_SPACE if re.search("No space left|disk is full", str(error)) else REFUSED
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BaseException:
        os.write(2, traceback.format_exc().encode())
        status = 1
    finally:
        os._exit(status)


def wait(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)


def terminate():
    os.kill(os.getpid(), signal.SIGTERM)


def limit_files(room=0):
    """From now on, a write past this offset of any file is cut short and fails."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))


def before_disk_call(number, fault, names=DISK_CALLS):
    calls = itertools.count()

    def hook(_frame, event, function):
        if event == "c_call" and function.__name__ in names and next(calls) == number:
            sys.setprofile(None)
            fault()

    sys.setprofile(hook)


def die_in_commit(number=0, pages=1 << 20):
    """Die in a key file's commit, with its journal live and only its first pages written."""
    commits, commit = itertools.count(), database.Transaction.commit

    def torn(db):
        if db.path.suffix == ".db" or next(commits) != number:
            return commit(db)
        db.mark()
        with journal.beside(db.path).open("rb") as live:
            # SQLite writes 12 bytes to the journal's start, and then the pages in rising order.
            unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (max(pages * PAGE, 12), unlimited[1]))
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
            db.execute("COMMIT")
            # Every page fitted, so take back the last step.
            resource.setrlimit(resource.RLIMIT_FSIZE, unlimited)
            journal.beside(db.path).write_bytes(live.read())
        die()

    database.Transaction.commit = torn


@contextmanager
def in_quick_folder():
    """Work, and keep the state, where a sync costs nothing. A killed process needs none."""
    before, state = Path.cwd(), os.environ["XDG_STATE_HOME"]
    with tempfile.TemporaryDirectory(dir="/dev/shm" if Path("/dev/shm").is_dir() else None) as name:
        os.chdir(name)
        os.environ["XDG_STATE_HOME"] = f"{name}/state"
        try:
            yield Path(name)
        finally:
            os.chdir(before)
            os.environ["XDG_STATE_HOME"] = state


def forget_records():
    """Go on as another machine, on which the state record cannot hide a fault."""
    shutil.rmtree(os.environ["XDG_STATE_HOME"], ignore_errors=True)

"""Running commands so that none can hang a test or outlive it."""

import contextlib
import ctypes
import os
import re
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest

# Seconds after which a command is taken to hang. No test measures speed by it.
HANG = float(os.environ.get("KEEL_TEST_TIMEOUT", "120"))

PR_SET_CHILD_SUBREAPER = 36
PF_EXITING = 4


def adopt_orphans():
    """Makes whatever a test leaves behind a child of this process, where it can be found."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _status(pid):
    """The state and the parent of a process; one that is gone, or that the kernel is taking
    apart, counts as a zombie."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        return "Z" if int(fields[6]) & PF_EXITING else fields[0].decode(), int(fields[1])
    except (OSError, IndexError):
        return "Z", 0


def alive(pid):
    return _status(pid)[0] not in "ZX"


def children(parent):
    pids = (int(name) for name in os.listdir("/proc") if name.isdigit())
    return [pid for pid in pids if _status(pid)[1] == parent]


def descendants(parent=None):
    """The living processes below one; by default, all that the running test has started."""
    found = children(parent or os.getpid())
    return [*filter(alive, found), *(pid for child in found for pid in descendants(child))]


def end_descendants():
    """Kills and reaps the children, then the orphans that this leaves, and so on."""
    while found := children(os.getpid()):
        for pid in found:
            with contextlib.suppress(ProcessLookupError, ChildProcessError):
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


def wait_until(condition, what="the condition"):
    deadline = time.monotonic() + HANG
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return result


def start(*command, env=None, **options):
    """A Popen with text pipes, in a session of its own. `env` adds; a value of None removes."""
    merged = {**os.environ, **(env or {})}
    defaults = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "start_new_session": True,
        "errors": "backslashreplace" if options.get("text", True) else None,
    }
    return subprocess.Popen(
        [word if isinstance(word, bytes) else str(word) for word in command],
        env={name: str(value) for name, value in merged.items() if value is not None},
        **{**defaults, **options},
    )


def finish(process, input=None, timeout=HANG):
    """Waits for a started command, and gives its CompletedProcess."""
    try:
        stdout, stderr = process.communicate(input, timeout)
    except subprocess.TimeoutExpired:
        end_descendants()
        stdout, stderr = process.communicate()
        pytest.fail(f"{_spell(process)} hung\nstdout: {stdout}\nstderr: {stderr}", pytrace=False)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run(*command, input=None, timeout=HANG, **options):
    if input is not None:
        options["stdin"] = subprocess.PIPE
    return finish(start(*command, **options), input, timeout)


# What AddressSanitizer says when a test asks for too much on purpose.
REFUSED_ALLOCATION = re.compile(r"==\d+==WARNING: AddressSanitizer failed to allocate .*\n")


def succeeded(result, quiet=True):
    """Requires exit status 0 and, if quiet, nothing on stderr. Gives stdout."""
    if result.returncode != 0 or (quiet and REFUSED_ALLOCATION.sub("", os.fsdecode(result.stderr))):
        pytest.fail(
            f"{_spell(result)} exited with {result.returncode}\n"
            f"stdout: {result.stdout}\nstderr: {result.stderr}",
            pytrace=False,
        )
    return result.stdout


def output(*command, **options):
    """The stdout of a command that must succeed in silence."""
    return succeeded(run(*command, **options))


def _spell(process):
    return shlex.join(map(os.fsdecode, process.args))

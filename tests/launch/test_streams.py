"""stdin, stdout and stderr, and the stream between mpiexec and a daemon."""

import hashlib
import os
import pty
import random
import re
import struct
import subprocess
import sys

import pytest

from support.processes import finish, run, succeeded

SLOW_READER = """
import hashlib, sys, time
digest = hashlib.sha256()
while block := sys.stdin.buffer.read(300_000):
    digest.update(block)
    time.sleep(0.002)
print(digest.hexdigest())
"""


@pytest.mark.parametrize(
    ("reader", "ranks"), [("0", "0"), ("2", "2"), ("all", "012"), ("none", "")]
)
def test_large_stdin_read_slowly(keel, tmp_path, reader, ranks):
    data = random.Random(1).randbytes(10_000_001)
    (tmp_path / "input").write_bytes(data)

    with open(tmp_path / "input") as file:
        result = keel.job(3, "-l", "--stdin", reader, sys.executable, "-c", SLOW_READER, stdin=file)
    assert sorted(succeeded(result).splitlines()) == [
        f"[{rank}] {hashlib.sha256(data if rank in ranks else b'').hexdigest()}" for rank in "012"
    ]


def test_bytes_pass_unchanged(keel):
    data = random.Random(2).randbytes(3_000_000) + b"x" * 3_000_000
    assert succeeded(keel.job(2, "cat", input=data, text=False)) == data


def test_unread_stdin_holds_nothing_up(keel):
    with open("/dev/zero") as endless:
        assert succeeded(keel.job(2, "echo", "done", stdin=endless)) == "done\n" * 2


def test_block_buffered_lines_stay_whole(keel):
    program = """
import os, time
text = (os.environ["KEEL_RANK"] * 99 + "\\n").encode() * 2000
for start in range(0, len(text), 4096):
    os.write(1, text[start : start + 4096])
    time.sleep(0.12 if start % 65536 == 0 else 0)
"""
    shown = succeeded(keel.job(4, sys.executable, "-c", program)).splitlines()
    assert sorted(shown) == [rank * 99 for rank in "0123" for _ in range(2000)]


def test_a_prompt_shows(keel):
    script = 'printf "name? "; read name; echo "hello $name"'
    job = keel.start_job(1, "-l", "sh", "-c", script, stdin=subprocess.PIPE)
    assert job.stdout.read(10) == "[0] name? "
    assert succeeded(finish(job, "you\n")) == "hello you\n"


def test_ranks_have_a_terminal_if_mpiexec_has(keel):
    script = "test -t 1 && echo terminal || echo pipe"
    assert succeeded(keel.job(1, "sh", "-c", script)) == "pipe\n"

    ours, theirs = pty.openpty()
    succeeded(keel.job(1, "sh", "-c", script, stdout=theirs))
    assert os.read(ours, 100) == b"terminal\r\n"
    os.close(ours)
    os.close(theirs)


def test_tags_and_files(keel, tmp_path):
    both = ["sh", "-c", "echo out; echo err >&2"]
    result = keel.job(1, "--tag-output", "--timestamp-output", *both)
    assert re.fullmatch(r"\[[-\d]+ [:.\d]+\] \[1,0\]<stdout>:out\n", result.stdout)
    assert result.stderr.endswith("[1,0]<stderr>:err\n")

    assert keel.job(2, "--output-filename", tmp_path / "%r", *both).stdout == "out\n" * 2
    assert (tmp_path / "%r/1/rank.1/stderr").read_text() == "err\n"

    patterns = ["-outfile-pattern", "out.%r", "-errfile-pattern", "errors"]
    assert succeeded(keel.job(2, *patterns, *both, cwd=tmp_path)) == ""
    assert (tmp_path / "out.1").read_text() == "out\n"
    assert (tmp_path / "errors").read_text() == "err\n" * 2


def test_a_full_disk_is_a_failure(keel):
    with open("/dev/full", "w") as full:
        result = keel.job(2, "echo", "lost", stdout=full)
    assert result.returncode == 1
    assert result.stderr == "mpiexec: cannot write to stdout: No space left on device\n"


def test_closed_standard_streams(keel, actor):
    assert succeeded(run("sh", "-c", '"$0" -n 2 "$1" <&- >&-', keel.mpiexec, actor)) == ""


def test_the_daemon_speaks_first_and_refuses_nonsense(keel):
    generator = random.Random(3)
    frames = [struct.pack("!II", 1 << 30, 1)]
    for kind in (1, 2, 3, 99):
        frames.append(struct.pack("!II", 40, kind) + generator.randbytes(40))

    for frame in frames:
        result = run(keel.mpiexec, "--keel-daemon", input=frame, text=False)
        assert result.stdout.startswith(b"\nkeel-daemon 2\n")
        assert (result.returncode, result.stderr.count(b"makes no sense")) == (1, 1)

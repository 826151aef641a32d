"""A benchmark job that stays up, asleep, and runs one row at a time on request.

Libraries can then take turns within a fraction of a second, so a machine whose speed drifts
treats them alike.
"""

import os
import select
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from groups import Group
from libraries import Library

RECORD_BYTES = 64


@dataclass(frozen=True)
class Sample:
    value: float
    distance: float = 0


class Job:
    def __init__(self, library: Library, program: Path, group: Group, limit: float) -> None:
        self.library = library
        self.program = program
        self.group = group
        self.limit = limit
        self.process: subprocess.Popen[bytes] | None = None
        self.requests = -1

    def outnumbers_cores(self) -> bool:
        return self.group.ranks > len(os.sched_getaffinity(0))

    def is_hopeless(self) -> bool:
        """Ranks that spin on shared cores take a time slice for each step of a row."""
        return self.library.always_spins and self.outnumbers_cores() and bool(self.group.rows)

    def launch(self, environment: dict[str, str]) -> None:
        library, group = self.library, self.group
        crowded = group.spawns or self.outnumbers_cores()
        command = [*library.launcher, *(library.crowded if crowded else library.roomy)]

        environment |= library.environment | (library.tcp if group.over_tcp else {})
        if not crowded and not group.over_ssh:
            environment["BENCH_DISTANCE"] = "1"

        self.process = subprocess.Popen(
            [*command, "-n", str(group.ranks), str(self.program), *group.options],
            env=os.environ | environment,
            cwd=self.program.parent,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            bufsize=0,
        )

    def answer(self, first_word: str) -> list[float] | None:
        """The figures on the line that starts so. None if the job ends or is too slow."""
        assert self.process and self.process.stdout
        while select.select([self.process.stdout], [], [], self.limit)[0]:
            line = self.process.stdout.readline().decode()
            if not line:
                break
            if line.split()[:1] == [first_word]:
                return [float(word) for word in line.split()[1:]]

        self.process.send_signal(signal.SIGINT)
        return None

    def has_started(self) -> bool:
        return self.answer("ranks") == [self.group.ranks]

    def start(self) -> bool:
        pipe = self.program.with_suffix(".rows")
        pipe.unlink(missing_ok=True)
        os.mkfifo(pipe)

        self.requests = os.open(pipe, os.O_RDWR)
        self.launch({"BENCH_ROWS": str(pipe)})
        return self.has_started()

    def stop(self) -> None:
        if self.requests >= 0:
            os.close(self.requests)
        if self.process:
            self.process.communicate()
        self.process, self.requests = None, -1

    def time_row(self, row: str) -> Sample | None:
        figures = None
        if self.process or self.start():
            os.write(self.requests, row.encode().ljust(RECORD_BYTES, b"\0") * self.group.ranks)
            figures = self.answer(row)

        if not figures:
            self.stop()
        return Sample(*figures) if figures else None

    def time_whole(self) -> Sample | None:
        start = time.perf_counter()
        self.launch({})
        has_started = self.has_started()
        self.stop()
        return Sample((time.perf_counter() - start) * 1e9) if has_started else None

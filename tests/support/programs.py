"""C files that are tests by themselves. One passes if it exits with 0 and writes no stderr.

Lines of a file's first comment say how to run it:

    ranks: 1 2 5        under tests/mpi: one test for each number of ranks
    settings: a=1 b=2   each such line is one more run, with those --set options
    unit: FILE...       under tests/unit: one plain process, built with those files of the product
"""

import re

import pytest

from support import ROOT, TESTS
from support.processes import output, succeeded

MOST_RANKS_ON_ANY_BUILD = 16


def directives(path, name):
    header = path.read_text().partition("*/")[0]
    return [line.split() for line in re.findall(rf"^[ /*]*{name}:(.*)$", header, re.MULTILINE)]


class MpiProgram(pytest.File):
    def collect(self):
        counts = [count for line in directives(self.path, "ranks") for count in line]
        if not counts:
            raise self.CollectError(f"{self.path}: its first comment needs a line `ranks: 1 2 5`")

        for settings in [[], *directives(self.path, "settings")]:
            for ranks in counts:
                name = "-".join([f"n{ranks}", *settings])
                yield pytest.Function.from_parent(
                    self, name=name, callobj=self.test(ranks, settings)
                )

    def test(self, ranks, settings):
        def run_job(keel, tmp_path, request):
            if int(ranks) > MOST_RANKS_ON_ANY_BUILD:
                request.getfixturevalue("plain_build")
            succeeded(keel.job(ranks, keel.compile(self.path), settings=settings, cwd=tmp_path))

        return run_job


class UnitProgram(pytest.File):
    def collect(self):
        sources = [ROOT / name for line in directives(self.path, "unit") for name in line]
        includes = sorted({f"-I{source.parent}" for source in sources})

        def run_program(keel, tmp_path):
            program = keel.compile(self.path, *sources, *includes, "-lkeel-core", mpi=False)
            output(program, cwd=tmp_path)

        yield pytest.Function.from_parent(self, name="unit", callobj=run_program)


def collector(path, parent):
    if path.suffix == ".c" and path.is_relative_to(TESTS / "mpi"):
        return MpiProgram.from_parent(parent, path=path)
    if path.suffix == ".c" and path.is_relative_to(TESTS / "unit") and directives(path, "unit"):
        return UnitProgram.from_parent(parent, path=path)
    return None

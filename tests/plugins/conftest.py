import os
import re
import shutil
from pathlib import Path

import pytest

from support import TESTS
from support.processes import run


class Report:
    """What keel-plugin-check has said. `verdicts` has each check's word, by name."""

    def __init__(self, result):
        assert result.stderr == ""
        self.text = result.stdout
        self.verdicts = {
            name: word for word, name in re.findall(r"^  (\w+) +(\w+): ", self.text, re.MULTILINE)
        }
        assert result.returncode == ("FAILED" in self.verdicts.values()), self.text

    def require(self, skipped=""):
        others = {name: word for name, word in self.verdicts.items() if word != "ok"}
        assert len(self.verdicts) > len(others), self.text
        assert others == dict.fromkeys(skipped.split(), "skipped"), self.text


@pytest.fixture
def check(keel):
    """Runs keel-plugin-check, here or through a cluster's `run`."""
    return lambda *words, run=run, **options: Report(
        run(keel.bin / "keel-plugin-check", *words, **options)
    )


@pytest.fixture
def is_full():
    return os.environ.get("KEEL_TEST_FULL") == "1"


@pytest.fixture
def hydra():
    prefix = os.environ.get("KEEL_TEST_MPICH")
    if not prefix:
        pytest.skip("KEEL_TEST_MPICH does not name an installed MPICH")
    return [Path(prefix, "bin", "mpiexec"), "-n", 3]


@pytest.fixture
def spoil(keel, tmp_path):
    """Gives the descriptor of a plugin that is an installed one with a fault, and its variables."""

    def make(sound, fault):
        kind, name = sound.split(".")
        source = TESTS / "plugins" / "faulty" / f"{kind}.c"
        descriptor = tmp_path / f"{kind}-faulty.ini"
        text = (keel.plugins / f"{kind}-{name}.ini").read_text()

        text = text.replace(f"name = {name}", "name = faulty").replace(f"-{name}.so", "-faulty.so")
        descriptor.write_text(re.sub(r"priority = \d+", "priority = 200", text))
        library = keel.compile(source, "-shared", "-fPIC", mpi=False)
        shutil.copy(library, descriptor.with_suffix(".so"))
        return descriptor, {"SOUND": keel.plugins / f"{kind}-{name}.so", "FAULT": fault}

    return make

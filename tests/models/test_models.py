"""Spin explores every interleaving of the models."""

import re

import pytest

from support import TESTS
from support.processes import output, run


def errors_in(model, define, folder):
    output("spin", f"-D{define}", "-a", TESTS / "models" / model, cwd=folder)
    output("cc", "-w", "-DSAFETY", "pan.c", "-o", "pan", cwd=folder)
    report = run(folder / "pan", "-w18", cwd=folder).stdout

    assert "max search depth too small" not in report
    return int(re.search(r"errors: (\d+)", report)[1])


@pytest.mark.parametrize("side", ["ASYMMETRIC", "SYMMETRIC"])
def test_no_wake_up_is_lost(side, tmp_path):
    assert errors_in("wake.pml", side, tmp_path) == 0


@pytest.mark.parametrize("omission", ["NO_FENCE", "NO_SECOND_LOOK"])
def test_every_step_is_needed(omission, tmp_path):
    assert errors_in("wake.pml", omission, tmp_path) == 1

"""Property tests of the launch code's parts, built from its sources."""

from pathlib import Path

from support import ROOT
from support.processes import output


def test_parts(keel):
    runtime = ROOT / "libruntime"
    names = "common/arena_file common/local_socket common/placement common/wire"
    names += " launch/channel launch/support daemon/lines"
    sources = [runtime / f"{name}.c" for name in names.split()]
    flags = [*sources, f"-I{runtime}", "-lkeel-core", "-levent_core"]
    assert output(keel.compile(Path(__file__).with_name("parts.c"), *flags, mpi=False)) == ""

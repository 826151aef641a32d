"""Short, seeded runs of libFuzzer. KEEL_TEST_FUZZ_RUNS makes them longer."""

import os
import shutil
import struct
from pathlib import Path

import pytest

from support import ROOT
from support.processes import output, run


def message(kind, *fields):
    body = b"".join(
        struct.pack(">i", each) if isinstance(each, int) else struct.pack(">i", len(each)) + each
        for each in fields
    )
    return struct.pack(">ii", len(body), kind) + body


def frame(kind, size=0, first=0, second=0):
    return struct.pack("=QIIQQ", 0, 0, kind | size << 8, first, second)


PLACE = message(1, 2, 0, 1, 1, 20000, b"\0", 1, b"a=b\0", b"n1\0", b"me\0", 22)
PLAN = message(8, 1, 2, bytes(32), 2, 2, 1, 0, 500, 0, 0, 0, *[0] * 6, b"\0", 0, 0, 1)
APPLICATION = message(9, 2, 1, b"true\0", 1, b"A=1\0", 0, 1, b"/\0", b"\0")

TCP = ROOT / "plugins/transport/tcp"

TARGETS = {
    "daemon_stream": (
        "libruntime/common/wire libruntime/common/local_socket libruntime/common/arena_file "
        "libruntime/launch/channel libruntime/launch/place libruntime/launch/plan "
        "libruntime/launch/pulse libruntime/launch/support",
        [PLACE, PLAN, APPLICATION, message(3, 0, 2, 22, 9999)],
    ),
    "host_lists": (
        "libruntime/common/wire libruntime/launch/support tools/mpiexec/allocation "
        "tools/mpiexec/hosts tools/mpiexec/nodelist tools/mpiexec/words",
        [
            b"\0n1 2 all.q@n1 UNDEFINED\n",
            b"\1n1\nn1\n",
            b"\2me@n[08-10] slots=4 max_slots=8 port=22 # a\r\n[fd00::2]:4\n'x':2",
            b"\3n1 2 n2 4",
            b"\4a,r[1-2]n[1,3]\n2(x3),1",
            b"\5a:2,n[1-3]:2,fd00::2",
        ],
    ),
    "tcp_frames": (
        " ".join(f"plugins/transport/tcp/{each.stem}" for each in sorted(TCP.glob("*.c"))),
        [
            frame(0, 5) + b"hello" + frame(2) + frame(0) + frame(3),
            frame(1, 0, 2, 40) + bytes(range(40)) + frame(1) + frame(0, 65536),
        ],
    ),
    "pmi_replies": (
        "plugins/kvs/pmi/syntax",
        [
            b"cmd=get_result rc=0 value=(vector,(0,2,2),(2,1,3))\ncmd=get_result value=.00ff\n",
            b"23    cmd=r;value=.0a1b;rc=0;",
        ],
    ),
}


@pytest.mark.parametrize("name", TARGETS)
def test_fuzzing(keel, tmp_path, name):
    if not shutil.which("clang"):
        pytest.skip("libFuzzer needs clang; run tools/install-dependencies clang")
    if keel.sanitizer_flags:
        pytest.skip("the targets bring their own sanitizers, so one run is enough")

    names, seeds = TARGETS[name]
    sources = [ROOT / f"{each}.c" for each in names.split()]
    folders = {ROOT / "libruntime", keel.prefix / "include", *(each.parent for each in sources)}
    output(
        *["clang", "-std=c11", "-D_GNU_SOURCE", "-g", "-fno-sanitize-recover=all"],
        *["-fsanitize=fuzzer,address,undefined", *(f"-I{each}" for each in folders)],
        *[Path(__file__).with_name(f"{name}.c"), *sources, "-o", tmp_path / name],
        *[f"-L{keel.lib}", f"-Wl,-rpath,{keel.lib}", "-lkeel-core", "-levent_core", "-lsodium"],
    )

    (tmp_path / "corpus").mkdir()
    for index, seed in enumerate(seeds):
        (tmp_path / "corpus" / str(index)).write_bytes(seed)

    runs = os.environ.get("KEEL_TEST_FUZZ_RUNS", "5000")
    result = run(
        tmp_path / name, "-seed=1", f"-runs={runs}", "-max_len=512", "corpus", cwd=tmp_path
    )
    assert result.returncode == 0 and f"Done {runs} runs" in result.stderr, result.stderr[-3000:]

"""mpiexec --profile and --trace."""

import html
import json
import os
import re
import shutil
import sys
from collections import Counter

import pytest

from support import TESTS
from support.processes import run, succeeded, wait_until

HOSTILE = "</script><img src=x onerror=\"document.title='hit'\">&amp;\\"
HOSTILE_PROGRAM = "<b onmouseover='x'>\"&lt;<!--"


@pytest.fixture(scope="session")
def worker(keel):
    return keel.compile(TESTS / "diagnosis" / "worker.c")


def calls_in(summary):
    """The number of calls, and the bytes, by name."""
    rows = re.findall(r"^  (MPI_\w+) +(\d+) +(-|\S+ \S*B) ", summary, re.M)
    return {name: (int(count), size) for name, count, size in rows}


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.read_text(), re.S)[1])


def test_summary(keel, worker, tmp_path):
    result = keel.job(4, "--profile", worker, cwd=tmp_path)
    succeeded(result, quiet=False)

    assert re.match(
        r"keel: profile of worker: 4 ranks, \S+ m?s, \S+% of it in MPI\n", result.stderr
    )
    assert calls_in(result.stderr)["MPI_Allreduce"] == (4, "1 KiB")
    assert re.search(r"imbalance: \d+%; outside MPI, .* to \S+ m?s \(rank \d\)", result.stderr)
    assert re.findall(r"^  (\d+ B) +(\d+) +(\d+)$", result.stderr, re.M) == [
        ("0 B", "0", "1"),
        ("4 B", "3", "3"),
        ("16 B", "12", "0"),
        ("256 B", "0", "4"),
        ("512 B", "40", "0"),
    ]
    assert list(tmp_path.iterdir()) == []


def expected_map(size):
    sent = Counter()
    for rank in range(size):
        sent[rank, (rank + 1) % size] += 10000
        sent[rank, (rank + size // 2) % size] += 48
        sent[0, rank] += 4 if rank else 0
    return sent


def check_figures(data, size):
    calls = {row["name"]: (row["calls"], row["bytes"]) for row in data["calls"]}
    assert calls["MPI_Sendrecv"] == (10 * size, 10000 * size)
    assert calls["MPI_Startall"] == (3 * size, 48 * size)
    assert calls["MPI_Iprobe"] == (100 * size, 0)
    assert calls["MPI_Get"] == (size, 4 * (size - 1))

    cells = min(size, 256)
    expected = [[0] * cells for _ in range(cells)]
    for (source, dest), amount in expected_map(size).items():
        expected[source * cells // size][dest * cells // size] += amount
    assert data["map"] == expected

    assert len(data["ranks"]) == size
    assert data["ranks"][1]["whole"] - data["ranks"][1]["mpi"] > 0.99 * 300e6
    assert {row["name"]: row["calls"] for row in data["places"]}[HOSTILE] == 10 * size


@pytest.mark.parametrize("size", [4, 256, 300])
def test_page(keel, worker, tmp_path, size):
    if keel.sanitizer_flags and size > 4:
        pytest.skip("too many ranks for a sanitizer")
    program = shutil.copy(worker, tmp_path / HOSTILE_PROGRAM)
    page = tmp_path / "a profile.html"

    result = keel.job(size, "--wdir", "/", "--profile", page.name, program, cwd=tmp_path)
    succeeded(result, quiet=False)
    assert f"keel: wrote the profile to {page} on " in result.stderr
    check_figures(data_of(page), size)
    assert not re.search(r"https?:|\b(src|href)=\"", page.read_text())

    if size <= 256 and not keel.sanitizer_flags and not keel.is_portable:
        check_in_browser(page, size, tmp_path)


# Counts the pixels of each canvas in the colours that only data has.
PIXEL_COUNTER = """<script>
for (const canvas of document.querySelectorAll("canvas")) {
  const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
  let coloured = 0;
  for (let at = 0; at < pixels.length; at += 4)
    coloured += Math.abs(pixels[at] - pixels[at + 2]) > 50;
  canvas.dataset.coloured = coloured;
}
</script>"""


def check_in_browser(page, size, folder):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    page.write_text(page.read_text() + PIXEL_COUNTER)
    options = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
    options += " --disable-background-networking --disable-component-update --enable-logging=stderr"
    options += " --no-sandbox" if os.geteuid() == 0 else ""

    result = run("chromium", *options.split(), f"--user-data-dir={folder}/browser", page.as_uri())
    document = re.sub(r"<script.*?</script>", "", succeeded(result, quiet=False), flags=re.S)
    assert "CONSOLE" not in result.stderr

    assert f'<h1 id="program">{html.escape(HOSTILE_PROGRAM, quote=False)}</h1>' in document
    assert f"<td>{html.escape(HOSTILE, quote=False)}</td>" in document
    assert not re.search(r"<img|<b |<title>hit", document)
    assert f">{size} ranks, " in document
    assert f"<td>MPI_Sendrecv</td><td>{10 * size:,}</td>" in document
    assert [int(count) > 500 for count in re.findall(r'coloured="(\d+)', document)] == [True, True]


def test_trace_across_hosts(keel, worker, cluster, tmp_path):
    result = cluster.run(keel.mpiexec, "--trace", "-H", "n1:2,n2:2", worker, cwd=tmp_path)
    assert result.stderr == f"keel: wrote the timeline to {tmp_path}/keel-trace.json on n1\n"

    events = json.loads((tmp_path / "keel-trace.json").read_text())["traceEvents"]
    names = [event["args"]["name"] for event in events if event["ph"] == "M"]
    assert names == ["rank 0 on n1", "rank 1 on n1", "rank 2 on n2", "rank 3 on n2"]

    calls = [event for event in events if event["ph"] == "X"]
    assert Counter(event["name"] for event in calls)["MPI_Iprobe"] == 400
    assert {event["args"]["bytes"] for event in calls if event["name"] == "MPI_Sendrecv"} == {1000}

    for thread in {(event["pid"], event["tid"]) for event in calls}:
        own = [event for event in calls if (event["pid"], event["tid"]) == thread]
        ends = [0, *(event["ts"] + event["dur"] for event in own)]
        assert all(event["ts"] >= end - 0.01 for event, end in zip(own, ends, strict=False))


def test_sessions_alone(keel, worker):
    result = keel.job(3, "--profile", worker, "sessions")

    assert result.returncode == 0 and result.stderr.count("keel: profile of") == 1
    assert calls_in(result.stderr)["MPI_Barrier"] == (6, "-")


def test_a_spawned_job_keeps_to_its_own_file(keel, worker, tmp_path):
    job = keel.start_job(2, f"--profile={tmp_path}/page", worker, "spawns")

    assert job.wait() == 0
    wait_until(lambda: len(list(tmp_path.glob("page.[0-9]*"))) == 1)
    assert len(data_of(tmp_path / "page")["ranks"]) == 2


def test_a_library_that_is_loaded_late(keel):
    if keel.sanitizer_flags:
        pytest.skip("Python is not sanitized")
    script = "import ctypes; mpi = ctypes.CDLL('libmpi_abi.so.1'); mpi.MPI_Init(None, None); "
    result = keel.job(2, "--profile", sys.executable, "-c", script + "mpi.MPI_Finalize()")

    assert (result.returncode, calls_in(result.stderr)) == (0, {"MPI_Finalize": (2, "-")})


def test_reports_still_name_the_program_s_calls(keel, stuck):
    settings = ["deadlock.delay=100ms", "deadlock.action=end"]
    said = keel.job(2, "--profile", stuck, "wrong-tag", settings=settings).stderr

    assert "rank 0: in MPI_Finalize" in said and "rank 1: in MPI_Recv" in said
    assert "last MPI call was MPI_Allreduce" in keel.job(2, "--profile", stuck, "crashes").stderr
    assert "MPI_Barrier: comm is" in keel.job(1, "--profile", stuck, "freed").stderr


def test_wrong_arguments_give_the_same_errors(keel):
    program = keel.compile(TESTS / "mpi" / "p2p" / "arguments.c")

    assert keel.job(2, "--profile", program).returncode == 0


def test_a_file_that_cannot_be_written(keel, worker):
    early = keel.job(2, "--trace", "/missing/timeline.json", worker)
    assert (early.returncode, early.stderr) == (
        1,
        'mpiexec: --trace cannot write "/missing/timeline.json": No such file or directory\n',
    )

    late = keel.job(2, worker, settings=["profile.page=/dev/full", "profile.trace=/missing/x"])
    assert re.findall(r'keel: cannot write "(\S+)" on \S+: (.*)', late.stderr) == [
        ("/missing/x", "No such file or directory"),
        ("/dev/full", "No space left on device"),
    ]

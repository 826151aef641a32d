"""Times Keel beside each peer that is installed, and prints each row's ratio to the fastest."""

import argparse
import json
import math
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import libraries
from groups import Group, groups
from libraries import Library

# For each row and library, one figure a round.
Figures = dict[str, dict[str, list[float]]]

# Two cores count as near each other up to this many times the least distance that was seen.
NEAR = 2
EXTRA_TRIES = 12


@dataclass(frozen=True)
class Sample:
    value: float
    distance: float


Samples = dict[str, dict[str, list[Sample]]]


def launch(library: Library, program: Path, group: Group, limit: float) -> tuple[str, float]:
    """The job's output and seconds. A job that is too slow gives what it has printed so far."""
    crowded = group.ranks > len(os.sched_getaffinity(0))
    command = [*library.launcher, *(library.crowded if crowded else library.roomy)]
    command += ["-n", str(group.ranks), str(program), *group.options, *group.rows]

    environment = os.environ | library.environment | (library.tcp if group.over_tcp else {})
    if not crowded:
        environment["BENCH_DISTANCE"] = "1"

    start = time.perf_counter()
    with subprocess.Popen(
        command,
        env=environment,
        cwd=program.parent,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
    ) as job:
        try:
            output = job.communicate(timeout=limit)[0]
        except subprocess.TimeoutExpired:
            job.send_signal(signal.SIGINT)
            output = job.communicate()[0]
    return output, time.perf_counter() - start


def measure(library: Library, program: Path, group: Group, limit: float) -> dict[str, Sample]:
    output, seconds = launch(library, program, group, limit)
    printed = {words[0]: words[1:] for words in map(str.split, output.splitlines()) if words}

    if printed.get("ranks") == [str(group.ranks)]:
        if not group.rows:
            return {"whole job": Sample(seconds * 1e9, 0)}
    elif library.name == "keel" or "ranks" in printed:
        raise SystemExit(f"{library.name} failed in the group {group.name}")
    else:
        print(f"({library.name} failed or ran out of time in {group.name})", file=sys.stderr)
    return {row: Sample(*map(float, printed[row])) for row in group.rows if row in printed}


class Contest:
    """One group, run by each library in turn. Only figures from when the cores were near count."""

    least_distance = math.inf

    def __init__(self, group: Group, limit: float) -> None:
        self.group = group
        self.limit = limit
        self.samples: Samples = defaultdict(lambda: defaultdict(list))

    def run(self, library: Library, program: Path, rows: list[str]) -> None:
        results = measure(library, program, replace(self.group, rows=rows), self.limit)
        for row, sample in results.items():
            self.samples[row][library.name].append(sample)
            Contest.least_distance = min(Contest.least_distance, sample.distance or math.inf)

    def near(self, samples: list[Sample]) -> list[float]:
        return [each.value for each in samples if each.distance <= NEAR * self.least_distance]

    def figures(self) -> Figures:
        return {
            row: {name: self.near(samples) for name, samples in each.items() if self.near(samples)}
            for row, each in self.samples.items()
        }

    def rows_for(self, name: str, wanted: int) -> list[str]:
        """Those with too few figures, less any in which this is a peer that is far behind."""

        def is_open(row: dict[str, list[float]]) -> bool:
            own = row.get(name, [])
            is_behind = name != "keel" and own and min(own) > 2 * fastest_peer(row)[1]
            return len(own) < wanted and not is_behind

        figures = self.figures()
        return [row for row in figures if name in self.samples[row] and is_open(figures[row])]


def run_group(
    contenders: list[tuple[Library, Path]], group: Group, rounds: int, limit: float
) -> Figures:
    contest = Contest(group, limit)

    for library, program in contenders:
        contest.run(library, program, group.rows)
    for _ in range(rounds - 1 + EXTRA_TRIES):
        for library, program in contenders:
            if rows := contest.rows_for(library.name, rounds):
                contest.run(library, program, rows if group.rows else [])
    return contest.figures()


def fastest_peer(row: dict[str, list[float]]) -> tuple[str, float]:
    medians = {name: statistics.median(values) for name, values in row.items() if name != "keel"}
    return min(medians.items(), key=lambda item: item[1], default=("none", math.nan))


def report(group: Group, figures: Figures) -> list[float]:
    unit = "kB" if group.name == "memory" else "ns"
    print(f"\n{f'{group.name} ({group.ranks} ranks, {unit})':36}{'keel':>14}{'fastest peer':>16}")

    ratios = []
    for row, values in figures.items():
        own = statistics.median(values.get("keel", [math.nan]))
        peer, best = fastest_peer(values)
        ratios.append(best / own)
        print(f"  {row:34}{own:14,.1f}{best:16,.1f}  {peer:12}{best / own:7.2f}x")
    return ratios


def summarise(title: str, ratios: list[float]) -> None:
    known = [ratio for ratio in ratios if ratio > 0]
    if known:
        mean = statistics.geometric_mean(known)
        print(f"{title}: geometric mean {mean:.2f}x, worst row {min(known):.2f}x", flush=True)


def chosen_groups(options: argparse.Namespace) -> list[Group]:
    everything = groups(options.seed)
    unknown = set(options.groups) - {group.name for group in everything}
    if unknown:
        names = ", ".join(group.name for group in everything)
        raise SystemExit(f"there is no group {', '.join(sorted(unknown))}; choose from {names}")

    chosen = []
    for group in everything:
        rows = [row for row in group.rows if re.search(options.rows, row)]
        if group.name in (options.groups or [group.name]) and (rows or not options.rows):
            chosen.append(replace(group, rows=rows))
    return chosen


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    add = parser.add_argument
    add("groups", nargs="*", help="the groups to run; all by default")
    add("--prefix", type=Path, required=True, help=argparse.SUPPRESS)
    add("--peers", type=Path, required=True, help="a folder of conda-forge environments")
    add("--install-peers", action="store_true", help="fill that folder, with micromamba, and stop")
    add("--only", default="", metavar="REGEX", help="the peers to run")
    add("--rows", default="", metavar="REGEX", help="the rows to run")
    add("--rounds", type=int, default=3, help="how often each library runs each group")
    add("--seed", type=int, default=0, help="draw other sizes")
    add("--limit", type=float, default=60, help="the seconds after which a job is ended")
    add("--json", type=Path, help="write every figure to this file")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    if options.install_peers:
        libraries.install_peers(options.peers)
        return

    peers = libraries.from_conda(options.peers.absolute()) + libraries.from_debian()
    field = [libraries.keel(options.prefix.absolute())]
    field += [peer for peer in peers if re.search(options.only, peer.name)]
    print("libraries:", ", ".join(library.name for library in field))

    everything = {}
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        contenders = [(library, library.build(Path(folder))) for library in field]
        for group in chosen_groups(options):
            everything[group.name] = run_group(contenders, group, options.rounds, options.limit)
            group_ratios = report(group, everything[group.name])
            summarise(f"  {group.name}", group_ratios)
            ratios += group_ratios

    summarise("\nall rows", ratios)
    print(f"a cache line crosses between the cores in {Contest.least_distance:.0f} ns")
    if options.json:
        options.json.write_text(json.dumps(everything, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main()

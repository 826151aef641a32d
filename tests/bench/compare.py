"""Times Keel beside each peer that is installed, and prints each row's ratio to the fastest."""

import argparse
import json
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import libraries
from groups import Group, groups
from libraries import Library

# For each row and library, one figure a round.
Figures = dict[str, dict[str, list[float]]]


def launch(library: Library, program: Path, group: Group, limit: float) -> tuple[str, float]:
    """The job's output and seconds. A job that is too slow gives what it has printed so far."""
    crowded = group.ranks > len(os.sched_getaffinity(0))
    command = [*library.launcher, *(library.crowded if crowded else library.roomy)]
    command += ["-n", str(group.ranks), str(program), *group.options, *group.rows]

    start = time.perf_counter()
    with subprocess.Popen(
        command,
        env=os.environ | library.environment | (library.tcp if group.over_tcp else {}),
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


def measure(library: Library, program: Path, group: Group, limit: float) -> dict[str, float]:
    output, seconds = launch(library, program, group, limit)
    printed = dict(re.findall(r"^(\S+) ([\d.]+)$", output, re.MULTILINE))

    if printed.get("ranks") == str(group.ranks):
        if not group.rows:
            return {"whole job": seconds * 1e9}
    elif library.name == "keel" or "ranks" in printed:
        raise SystemExit(f"{library.name} failed in the group {group.name}")
    else:
        print(f"({library.name} failed or ran out of time in {group.name})", file=sys.stderr)
    return {row: float(printed[row]) for row in group.rows if row in printed}


def run_group(
    contenders: list[tuple[Library, Path]], group: Group, rounds: int, limit: float
) -> Figures:
    """Alternates the libraries. A peer that is far behind in every row is not run again."""
    figures: Figures = defaultdict(lambda: defaultdict(list))

    def is_hopeless(name: str) -> bool:
        return name != "keel" and all(
            name not in row or min(row[name]) > 3 * fastest_peer(row)[1] for row in figures.values()
        )

    for round_number in range(rounds):
        for library, program in contenders:
            if round_number == 0 or not is_hopeless(library.name):
                for row, value in measure(library, program, group, limit).items():
                    figures[row][library.name].append(value)
    return figures


def fastest_peer(row: dict[str, list[float]]) -> tuple[str, float]:
    medians = {name: statistics.median(values) for name, values in row.items() if name != "keel"}
    return min(medians.items(), key=lambda item: item[1], default=("none", float("nan")))


def report(group: Group, figures: Figures) -> list[float]:
    unit = "kB" if group.name == "memory" else "ns"
    print(f"\n{f'{group.name} ({group.ranks} ranks, {unit})':36}{'keel':>14}{'fastest peer':>16}")

    ratios = []
    for row, values in figures.items():
        own = statistics.median(values["keel"])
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
    if options.json:
        options.json.write_text(json.dumps(everything, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main()

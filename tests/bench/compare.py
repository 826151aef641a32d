"""Times Keel beside each peer that is installed, and prints each row's ratio to the fastest."""

import argparse
import json
import math
import random
import re
import statistics
import sys
import tempfile
from collections import defaultdict
from dataclasses import asdict, replace
from pathlib import Path

import existing
import hosts
import libraries
from costs import run_costs
from groups import Group, groups
from job import Job, Sample
from plot import plot
from scale import run_scale

WHOLE_JOB = "whole job"
FLOOR = "floor"

# A peer that takes this many times as long as the fastest one sits out the row's later rounds.
FAR_BEHIND = 2

# A round is run again, so often at most, if the cores' distance changed by this factor within it.
TRIES = 5
MOVED = 2

# For each library, one sample a round.
Samples = dict[str, list[Sample]]


def note_failure(name: str, row: str) -> None:
    if name == "keel":
        raise SystemExit(f"keel failed or ran out of time in {row}")
    print(f"({name} failed or ran out of time in {row})", file=sys.stderr)


def run_round(jobs: list[Job], row: str) -> dict[str, Sample]:
    for _ in range(TRIES):
        samples = {}
        for job in jobs:
            name = job.library.name
            if sample := job.time_whole() if row == WHOLE_JOB else job.time_row(row):
                samples[name] = sample
            else:
                note_failure(name, row)

        if (floor := jobs[0].group.floor_of(row)) and (sample := jobs[0].time_row(floor)):
            samples[FLOOR] = sample

        jobs = [job for job in jobs if job.library.name in samples]
        distances = [sample.distance for sample in samples.values()]
        if max(distances) <= MOVED * min(distances):
            break
    return samples


def median(samples: list[Sample]) -> float:
    return statistics.median(sample.value for sample in samples)


def is_peer(name: str) -> bool:
    return name not in ("keel", FLOOR)


def fastest_peer(samples: Samples) -> tuple[str, float]:
    """Among those that ran as many rounds as Keel."""
    rounds = len(samples["keel"])
    medians = {
        name: median(own) for name, own in samples.items() if is_peer(name) and len(own) == rounds
    }
    return min(medians.items(), key=lambda item: item[1], default=("none", math.nan))


def run_row(jobs: list[Job], row: str, rounds: int) -> Samples:
    samples: Samples = defaultdict(list)

    for _ in range(rounds):
        latest = run_round(jobs, row)
        for name, sample in latest.items():
            samples[name].append(sample)

        peers = {name: sample.value for name, sample in latest.items() if is_peer(name)}
        close = [name for name in peers if peers[name] <= FAR_BEHIND * min(peers.values())]
        jobs = [job for job in jobs if job.library.name in ("keel", *close)]
    return samples


def ratio(samples: Samples) -> float:
    return fastest_peer(samples)[1] / median(samples["keel"])


def report(row: str, samples: Samples) -> None:
    peer, best = fastest_peer(samples)
    distance = statistics.median(sample.distance for sample in samples["keel"])

    figures = f"{median(samples['keel']):14,.1f} {best:15,.1f}  {peer:12}{ratio(samples):7.2f}x"
    floor = f"{median(samples[FLOOR]):14,.1f}" if FLOOR in samples else ""
    print(f"  {row:34}{figures}{distance:10.0f}{floor}", flush=True)


def print_title(name: str, ranks: int) -> None:
    title = f"{name} ({ranks} ranks, {'kB' if name == 'memory' else 'ns'})"
    print(f"\n{title:36}{'keel':>14}{'fastest peer':>16}{'distance':>31}{'without MPI':>14}")


def run_group(jobs: list[Job], group: Group, rounds: int) -> dict[str, Samples]:
    print_title(group.name, group.ranks)

    results = {}
    try:
        for row in group.rows or [WHOLE_JOB]:
            results[row] = run_row(jobs, row, rounds)
            report(row, results[row])
    finally:
        for job in jobs:
            job.stop()
    return results


def run_over_ssh(jobs: list[Job], group: Group, rounds: int) -> dict[str, Samples]:
    with hosts.two_hosts() as enter:
        for job in jobs:
            job.library = hosts.over_ssh(job.library, enter)
        return run_group(jobs, group, rounds)


def run_programs(
    runner: existing.Runner, ranks: int, options: argparse.Namespace
) -> dict[str, Samples]:
    """Each program's only peer is the MPI that it was built for."""
    keel = libraries.keel(options.prefix.absolute())
    results: dict[str, Samples] = {}

    for program in existing.programs(runner, options.peers.absolute()):
        if not re.search(options.rows, program.row):
            continue

        samples = results[program.row] = defaultdict(list)
        for library in [keel, program.peer] * options.rounds:
            if sample := program.time(library, ranks):
                samples[library.name].append(sample)
            else:
                note_failure(library.name, program.row)
        report(program.row, samples)
    return results


def run_existing(folder: Path, options: argparse.Namespace) -> dict[str, dict[str, Samples]]:
    runner = existing.Runner(folder, options.limit)
    results = {}

    if "bindings" in (options.groups or ["bindings"]):
        prefix, peers = options.prefix.absolute(), options.peers.absolute()
        existing.run_bindings(runner, prefix, peers, options.rounds)
    for name, ranks in existing.PROGRAM_GROUPS.items():
        if name in (options.groups or [name]):
            print_title(name, ranks)
            results[name] = run_programs(runner, ranks, options)
    return results


def summarise(title: str, ratios: list[float]) -> None:
    mean = statistics.geometric_mean(ratios)
    print(f"{title}: geometric mean {mean:.2f}x, worst row {min(ratios):.2f}x", flush=True)


def chosen_groups(options: argparse.Namespace) -> list[Group]:
    everything = groups(options.seed)
    known = [group.name for group in everything]
    known += ["costs", "scale", "bindings", *existing.PROGRAM_GROUPS]
    unknown = set(options.groups) - set(known)
    if unknown:
        names = ", ".join(known)
        raise SystemExit(f"there is no group {', '.join(sorted(unknown))}; choose from {names}")

    chosen = []
    for group in everything:
        rows = [row for row in group.rows if re.search(options.rows, row)]
        if group.name in (options.groups or [group.name]) and (rows or not options.rows):
            chosen.append(replace(group, rows=rows))
    if not hosts.can_be_made() and any(group.over_ssh for group in chosen):
        print("(job-ssh needs root, and tools/install-dependencies cluster)", file=sys.stderr)
        chosen = [group for group in chosen if not group.over_ssh]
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
    add("--rounds", type=int, default=3, help="how often each library runs each row")
    add("--seed", type=int, default=random.randrange(1, 1000), help="draw these sizes again")
    add("--limit", type=float, default=20, help="the seconds that a row may take")
    add("--json", type=Path, help="write every figure to this file")
    add("--plot", type=Path, help="draw the ratios in this SVG file")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    if options.install_peers:
        libraries.install_peers(options.peers)
        return

    peers = libraries.from_conda(options.peers.absolute()) + libraries.from_debian()
    field = [libraries.keel(options.prefix.absolute())]
    field += [peer for peer in peers if re.search(options.only, peer.name)]
    print(f"seed {options.seed}; libraries:", ", ".join(library.name for library in field))

    everything = {}
    ratios = {}
    with tempfile.TemporaryDirectory() as folder:
        contenders = [(library, library.build(Path(folder))) for library in field]
        for group in chosen_groups(options):
            jobs = [Job(library, program, group, options.limit) for library, program in contenders]
            jobs = [job for job in jobs if not job.is_hopeless()]
            run = run_over_ssh if group.over_ssh else run_group
            everything[group.name] = run(jobs, group, options.rounds)

            found = [each for each in map(ratio, everything[group.name].values()) if each > 0]
            if found:
                ratios[group.name] = found
                summarise(f"  {group.name}", found)

        if "costs" in (options.groups or ["costs"]):
            run_costs(field[0], Path(folder), options.rounds, options.limit)
        if "scale" in (options.groups or ["scale"]):
            run_scale(*contenders[0], options.rounds, options.limit)

        # Most of a real program's time is not MPI's, so these stay out of the mean.
        everything |= run_existing(Path(folder), options)

    if ratios:
        summarise("\nall rows", [each for found in ratios.values() for each in found])
    if options.plot:
        options.plot.write_text(plot(ratios), encoding="utf-8")
    if options.json:
        options.json.write_text(json.dumps(everything, indent=1, default=asdict), encoding="utf-8")


if __name__ == "__main__":
    main()

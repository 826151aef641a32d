"""The group `costs`: what Keel's own features add to a small message, beside plain Keel."""

import statistics
from dataclasses import replace
from pathlib import Path

from groups import Group
from job import Job
from libraries import Library

ROWS = ["latency:8", "stream:8"]

# Each way of a ping-pong, and each message of a stream, is one call on each rank.
VARIANTS = {
    "plain": {},
    "no-deadlock-watch": {"KEEL_DEADLOCK_DELAY": "0"},
    "tcp-open": {"KEEL_TRANSPORT": "shm,tcp"},
    "profiled": {"KEEL_PROFILE_PAGE": "profile.html"},
}

# The differences are small, so they need more rounds than ratios do.
MORE_ROUNDS = 5


def run_costs(keel: Library, folder: Path, rounds: int, limit: float) -> None:
    variants = [replace(keel, name=name, environment=env) for name, env in VARIANTS.items()]
    jobs = [Job(each, each.build(folder), Group("costs", 2, ROWS), limit) for each in variants]

    print(f"\n{'costs (2 ranks, ns)':36}{'keel':>14}{'over plain':>16}{'distance':>32}")
    for row in ROWS:
        turns = [[job.time_row(row) for job in jobs] for _ in range(rounds * MORE_ROUNDS)]
        samples = [[sample for sample in turn if sample] for turn in turns]
        if any(len(turn) < len(jobs) for turn in samples):
            raise SystemExit(f"keel failed or ran out of time in {row}")

        for index, name in enumerate(VARIANTS):
            value = statistics.median(turn[index].value for turn in samples)
            extra = statistics.median(turn[index].value - turn[0].value for turn in samples)
            distance = statistics.median(turn[index].distance for turn in samples)
            print(f"  {f'{row} {name}':34}{value:14.1f}{extra:16.1f}{distance:32.0f}", flush=True)

    for job in jobs:
        job.stop()

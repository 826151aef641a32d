"""The group `scale`: what each of many things costs Keel, and each of ten times as many."""

import statistics
from pathlib import Path

from groups import Group
from job import Job, Sample
from libraries import Library

USUAL = {
    "match-posted": 1500,
    "match-unexpected": 1500,
    "communicators": 2000,
    "datatype-entries": 100_000,
    "regions": 2000,
    "ranks": 64,
}


def time_each(keel: Library, program: Path, name: str, count: int, limit: float) -> float:
    """For ranks, it is the time of a whole job."""
    job = Job(keel, program, Group("scale", count if name == "ranks" else 2, []), limit)
    sample: Sample | None = job.time_whole() if name == "ranks" else job.time_row(f"{name}:{count}")

    job.stop()
    if not sample:
        raise SystemExit(f"keel failed or ran out of time with {count} of {name}")
    return sample.value / count if name == "ranks" else sample.value


def run_scale(keel: Library, program: Path, rounds: int, limit: float) -> None:
    print(f"\n{'scale (ns for each)':36}{'usual':>14}{'ten times':>16}")

    for name, count in USUAL.items():
        turns = [
            [time_each(keel, program, name, count * factor, limit) for factor in (1, 10)]
            for _ in range(rounds)
        ]
        usual, tenfold = map(statistics.median, zip(*turns, strict=True))
        print(f"  {f'{name}:{count}':34}{usual:14,.1f}{tenfold:16,.1f}", flush=True)

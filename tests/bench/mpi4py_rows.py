"""Prints the nanoseconds of one operation through mpi4py. Even ranks pair with the next."""

import array
import importlib
import sys
import time
from collections.abc import Callable

MPI = importlib.import_module("mpi4py.MPI")
WORLD = MPI.COMM_WORLD
PARTNER = WORLD.rank ^ 1
BATCH_SECONDS = 0.05


def operation(name: str, size: int) -> Callable[[], object]:
    sent, received = (array.array("d", bytes(size)) for _ in range(2))
    operations: dict[str, Callable[[], object]] = {
        "sendrecv": lambda: WORLD.Sendrecv(sent, PARTNER, 0, received, PARTNER),
        "pickled": lambda: WORLD.sendrecv({"values": sent}, PARTNER, source=PARTNER),
        "allreduce": lambda: WORLD.Allreduce(sent, received),
    }
    return operations[name]


def seconds_for(work: Callable[[], object], turns: int) -> float:
    WORLD.Barrier()
    start = time.perf_counter()
    for _ in range(turns):
        work()
    return float(WORLD.allreduce(time.perf_counter() - start, MPI.MAX))


def main() -> None:
    name, size = sys.argv[1].split(":")
    work = operation(name, int(size))

    turns = 1
    while seconds_for(work, turns) < BATCH_SECONDS:
        turns *= 2

    median = sorted(seconds_for(work, turns) for _ in range(3))[1]
    if WORLD.rank == 0:
        print(median / turns * 1e9)


if __name__ == "__main__":
    main()

"""The rows of the benchmark, in groups. One job runs all the rows of a group."""

import random
from dataclasses import dataclass

KB = 1024
MB = 1024 * KB

COLLECTIVES_OF_ONE_BLOCK = ("bcast", "reduce", "allreduce", "scan")
COLLECTIVES_OF_ALL_BLOCKS = (
    *("reduce-scatter", "gather", "gatherv", "scatter", "scatterv"),
    *("allgather", "allgatherv", "alltoall", "alltoallv"),
)
FILE_ROWS = [
    f"{access}-{shape}"
    for shape in ("contiguous", "interleaved", "subarray")
    for access in ("write", "write-all", "read", "read-all")
]

# For a kind of row between two ranks, the row that moves the same data without MPI.
FLOORS = {
    **dict.fromkeys(("latency", "bcast"), "floor-latency"),
    "latency-fresh": "floor-fresh",
    **dict.fromkeys(("sendrecv", "barrier"), "floor-exchange"),
    **dict.fromkeys(("allgather", "allgatherv", "alltoall", "alltoallv"), "floor-alltoall"),
    **dict.fromkeys(("put", "get"), "floor-copy"),
}


@dataclass(frozen=True)
class Group:
    name: str
    ranks: int
    rows: list[str]  # none: the row is the whole job's time
    options: tuple[str, ...] = ()
    over_tcp: bool = False
    spawns: bool = False
    over_ssh: bool = False

    def floor_of(self, row: str) -> str | None:
        kind, _, size = row.partition(":")
        floor = ({"latency": "floor-socket"} if self.over_tcp else FLOORS).get(kind)
        return f"{floor}:{size}" if floor and self.ranks == 2 else None


def groups(seed: int) -> list[Group]:
    """Seed 0 gives the sizes as written; any other moves each large one by up to a half."""
    generator = random.Random(seed)

    def rows(names: str, *sizes: int, unit: int = 1) -> list[str]:
        def vary(size: int) -> int:
            factor = generator.uniform(2 / 3, 3 / 2) if seed and size > 8 else 1
            return int(size * factor) // unit * unit

        return [f"{name}:{vary(size)}" for name in names.split() for size in sizes]

    def collectives(ranks: int, form: str, *sizes: int) -> list[str]:
        def named(names: tuple[str, ...]) -> str:
            return " ".join(form + name for name in names)

        blocks = [size if size < 64 * KB else size // ranks for size in sizes]
        return [
            f"{form}barrier:0",
            *rows(named(COLLECTIVES_OF_ONE_BLOCK), *sizes, unit=8),
            *rows(named(COLLECTIVES_OF_ALL_BLOCKS), *blocks, unit=8),
        ]

    def one_sided(memory: str) -> list[str]:
        def named(names: str) -> str:
            return " ".join(memory + name for name in names.split())

        return rows(named("put get accumulate"), 8, 4 * KB, MB, unit=8) + rows(
            named("fetch-and-op compare-and-swap lock fence post-start"), 8
        )

    def commonest(ranks: int, *sizes: int) -> list[str]:
        blocks = [size if size < 64 * KB else size // ranks for size in sizes]
        return [
            "barrier:0",
            *rows("bcast allreduce", *sizes, unit=8),
            *rows("allgather alltoall", *blocks, unit=8),
        ]

    messages = (0, 8, 64, 256, KB, 3 * KB, 8 * KB, 32 * KB, 100 * KB, 300 * KB, MB, 8 * MB, 64 * MB)
    blocks = (8, 256, 4 * KB, 200 * KB, 2 * MB, 32 * MB)
    crowded = (8, 2 * KB, 200 * KB, 4 * MB)
    return [
        Group("latency", 2, rows("latency", *messages) + rows("latency-fresh", *messages[1:])),
        Group("unaligned", 2, rows("skewed-latency skewed-stream", 8, 600, 20 * KB, 500 * KB)),
        Group(
            "messages",
            2,
            rows("stream", 8, 256, 4 * KB, 64 * KB, MB)
            + rows("sendrecv", 8, 4 * KB, 100 * KB, 4 * MB)
            + rows("latency-alloc-mem", 300 * KB, 8 * MB)
            + rows("match-posted match-unexpected", 1500)
            + rows("startall-waitsome", 8, KB),
        ),
        Group("threads", 2, rows("latency stream", 8), ("multiple",)),
        Group(
            "datatypes",
            2,
            rows("strided structs indexed", 16, 500, 12000, 400000)
            + rows("face-rows face-points", 8, 48, 160),
        ),
        Group("communicators", 2, rows("comm-dup comm-split", 0, 1)),
        Group("collectives", 2, collectives(2, "", *blocks)),
        Group("nonblocking", 2, collectives(2, "i", *blocks)),
        Group("crowded", 16, collectives(16, "", *crowded)),
        Group("crowded-nonblocking", 16, collectives(16, "i", *crowded)),
        *(Group(f"ranks-{n}", n, commonest(n, 8, 2 * KB, 300 * KB)) for n in (3, 8, 64)),
        Group("one-sided", 2, one_sided("")),
        Group("one-sided-own-memory", 2, one_sided("own-")),
        Group("files", 2, rows(" ".join(FILE_ROWS), 128 * KB, 4 * MB, unit=32 * KB)),
        Group(
            "tcp",
            2,
            rows("latency", 0, 8, KB, 16 * KB, 100 * KB, 300 * KB, 2 * MB, 32 * MB)
            + rows("stream", 8, KB, 64 * KB)
            + rows("allreduce", 8, 200 * KB, unit=8),
            over_tcp=True,
        ),
        *(Group(f"tcp-{n}", n, commonest(n, 8, 100 * KB), over_tcp=True) for n in (3, 8)),
        Group("spawn", 1, rows("spawn", 1), spawns=True),
        Group("job-2", 2, []),
        Group("job-64", 64, []),
        Group("job-ssh", 2, [], over_tcp=True, over_ssh=True),
        Group("memory", 64, rows("memory", 8 * KB, unit=8)),
    ]

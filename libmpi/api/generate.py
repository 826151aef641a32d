#!/usr/bin/env python3
"""Generates mpi.h, procedures.h and one source of entry points for each chapter of the table."""

import argparse
from pathlib import Path

from generator.entries import entry_points, implementation_header
from generator.header import public_header
from generator.output import write_if_changed
from generator.table import read_constants, read_procedures

HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version")
    parser.add_argument("folder", type=Path)
    parser.add_argument("chapters", type=Path, nargs="+")
    options = parser.parse_args()

    chapters = {path.stem: read_procedures(path) for path in options.chapters}
    procedures = [procedure for chapter in chapters.values() for procedure in chapter]
    constants = read_constants(HERE / "table" / "constants.txt")
    del constants["Removed by MPI-3"]
    types = HERE.parent / "binding" / "standard" / "types.h.in"

    outputs = {
        "mpi.h": public_header(types, options.version, constants, procedures),
        "procedures.h": implementation_header(procedures),
        **{f"{name}-entries.c": entry_points(chapter) for name, chapter in chapters.items()},
    }
    for name, text in outputs.items():
        write_if_changed(options.folder / name, text)


if __name__ == "__main__":
    main()

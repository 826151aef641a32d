#!/usr/bin/env python3
"""Generates the profiler's list of calls, and its wrappers, from the table."""

import argparse
from pathlib import Path

from generator.profile import calls_header, wrappers
from generator.table import read_procedures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("page", type=Path)
    parser.add_argument("chapters", type=Path, nargs="+")
    options = parser.parse_args()

    procedures = [each for path in options.chapters for each in read_procedures(path)]
    (options.folder / "calls.h").write_text(calls_header(procedures))
    (options.folder / "wrappers.c").write_text(wrappers(procedures, options.page.read_bytes()))


if __name__ == "__main__":
    main()

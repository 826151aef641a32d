#!/usr/bin/env python3
"""Generates files of the Fortran bindings and of the binary interfaces. Names say which."""

import argparse
from collections.abc import Callable
from pathlib import Path

from generator.abi import handle_tables, predefined_objects, read_abi, translation_header
from generator.fortran_entries import fortran_entries
from generator.fortran_interfaces import include_file, modules
from generator.header import public_header
from generator.output import write_if_changed
from generator.standin import as_others_declare, standin_entries
from generator.table import read_constants, read_procedures

HERE = Path(__file__).parent


def template(name: str) -> str:
    return (HERE.parent / "fortran" / f"{name}.in").read_text(encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version")
    parser.add_argument("abi", type=Path, help="the folder that describes the binary interface")
    parser.add_argument("--chapters", type=Path, nargs="+", required=True)
    parser.add_argument("--outputs", type=Path, nargs="+", required=True)
    options = parser.parse_args()

    procedures = [procedure for path in options.chapters for procedure in read_procedures(path)]
    callbacks = read_procedures(HERE / "table" / "callbacks.txt")
    groups = read_constants(HERE / "table" / "constants.txt")
    abi = read_abi(options.abi, groups)
    constants = list(abi.native.values())
    shared = {name: template(f"{name}.h").splitlines() for name in ("kinds", "sentinels")}

    makers: dict[str, Callable[[], str]] = {
        "translation.h": lambda: translation_header(abi),
        "mpi.h": lambda: public_header(
            options.abi / "types.h.in",
            options.version,
            {heading: list(map(abi.own, group)) for heading, group in groups.items()},
            list(map(as_others_declare, procedures)),
        ),
        "handles.c": lambda: handle_tables(abi),
        "objects.inc": lambda: predefined_objects(abi),
        "entries.c": lambda: standin_entries(procedures),
        "fortran-entries.c": lambda: fortran_entries(procedures, options.abi.name),
        "mpif.h": lambda: include_file(template("mpif.h"), shared, constants),
        "modules.f90": lambda: modules(
            template("modules.f90"), shared, constants, procedures, callbacks
        ),
    }
    for path in options.outputs:
        write_if_changed(path, makers[path.name]())


if __name__ == "__main__":
    main()

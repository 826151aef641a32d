"""Reads the table, whose format README.md describes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from .kinds import Kind, kind_named

ROW = re.compile(
    r"(?P<name>\w+)\((?P<parameters>.*)\)"
    r"(?P<flags>( (hot|waits|collective|direct|cast|tool|lasts|old))*)"
    r"( -> (?P<result>\w+))?( = (?P<shared>\w+))?"
)
PARAMETER = re.compile(
    r"((?P<name>\w+): )?((?P<direction>out|inout|free) )?(?P<kind>\w+)(?P<optional>\?)?"
    r"(\[(?P<length>[^]]*)\]|\((?P<described_by>[^)]*)\))?(\{(?P<extent>.*)\})?"
    r"( if (?P<condition>.+))?"
)


@dataclass(frozen=True)
class Constant:
    name: str
    value: int
    c_type: str
    symbol: str = ""  # of the object whose address it is in C


@dataclass(frozen=True)
class Parameter:
    name: str
    kind_name: str
    kind: Kind
    direction: str
    optional: bool
    length: str | None  # None for a scalar
    described_by: str
    condition: str
    extent: str  # how many elements a binding translates
    counted_by: str = ""  # for a datatype that describes a buffer, its count


@dataclass(frozen=True)
class Procedure:
    name: str
    implementation: str
    parameters: tuple[Parameter, ...]
    flags: frozenset[str]
    result: Kind
    large: bool = False
    # For a collective: its form, and the parameters that only this form has.
    launch: str = ""
    launch_parameters: tuple[Parameter, ...] = ()

    @property
    def all_parameters(self) -> tuple[Parameter, ...]:
        return self.parameters + self.launch_parameters


def read_constants(path: Path) -> dict[str, list[Constant]]:
    """The constants, by heading."""
    groups: dict[str, list[Constant]] = {}
    for line in rows_of(path):
        if line.startswith("["):
            group = groups.setdefault(line.strip("[]"), [])
        else:
            name, value, c_type = line.split(maxsplit=2)
            group.append(Constant(name, int(value), c_type))
    return groups


def read_procedures(path: Path) -> list[Procedure]:
    """Every procedure that the file's rows stand for."""
    procedures: list[Procedure] = []
    for row in rows_of(path):
        try:
            procedures += [twin for form in forms_of(parse_row(row)) for twin in twins_of(form)]
        except (KeyError, ValueError) as error:
            raise SystemExit(f"{path}: cannot understand {error} in: {row}") from error
    return procedures


def rows_of(path: Path) -> list[str]:
    text = re.sub(r"#.*", "", path.read_text(encoding="utf-8"))
    return [row.strip() for row in re.sub(r"\n +", " ", text).splitlines() if row.strip()]


def parse_row(row: str) -> Procedure:
    match = ROW.fullmatch(row)
    if not match:
        raise ValueError("the row")
    return Procedure(
        name=match["name"],
        implementation=f"mpi_{(match['shared'] or match['name']).lower()}",
        parameters=parse_parameters(match["parameters"]),
        flags=frozenset(match["flags"].split()),
        result=kind_named(match["result"] or "int"),
    )


def parse_parameters(text: str) -> tuple[Parameter, ...]:
    parameters = [parse_parameter(part) for part in split_outside_brackets(text) if part]
    pairs = (each.described_by.partition(", ") for each in parameters if each.kind_name == "buffer")
    counts = {datatype: count for count, _, datatype in pairs if count.isidentifier()}
    return tuple(replace(each, counted_by=counts.get(each.name, "")) for each in parameters)


def split_outside_brackets(text: str) -> Iterator[str]:
    depth = start = 0
    for index, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth == 0:
            yield text[start:index].strip()
            start = index + 1
    yield text[start:].strip()


def parse_parameter(text: str) -> Parameter:
    match = PARAMETER.fullmatch(text)
    if not match:
        raise ValueError(repr(text))
    return Parameter(
        name=match["name"] or match["kind"],
        kind_name=match["kind"],
        kind=kind_named(match["kind"]),
        direction=match["direction"] or "in",
        optional=bool(match["optional"]),
        length=match["length"],
        described_by=match["described_by"] or "",
        condition=match["condition"] or "",
        extent=match["extent"] or match["length"] or "",
    )


def forms_of(row: Procedure) -> list[Procedure]:
    if "collective" not in row.flags:
        return [row]
    return [
        replace(row, launch="LAUNCH_BLOCKING"),
        replace(
            row,
            name=f"I{row.name.lower()}",
            launch="LAUNCH_NONBLOCKING",
            launch_parameters=parse_parameters("out request"),
            flags=row.flags - {"hot"},
        ),
        replace(
            row,
            name=f"{row.name}_init",
            launch="LAUNCH_PERSISTENT",
            launch_parameters=parse_parameters("info?, out request"),
            flags=row.flags - {"hot"},
        ),
    ]


def twins_of(procedure: Procedure) -> list[Procedure]:
    if not any(parameter.kind.large_type for parameter in procedure.parameters):
        return [procedure]
    return [procedure, replace(procedure, name=f"{procedure.name}_c", large=True)]

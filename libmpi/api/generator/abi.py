"""A binary interface's constants, and the header that translates them to Keel's own and back."""

import re
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path

from .kinds import ENUMERATIONS, HANDLE_CLASSES
from .output import BANNER
from .table import Constant, rows_of

NATIVE_BLOCK_OF_19 = 19 - 2**31  # as in binding/bridge.h
BIT_SETS = ("amode", "assert")
HANDLE_TYPES = {f"MPI_{name.capitalize()}": name for name in HANDLE_CLASSES}


@dataclass(frozen=True)
class Fact:
    """A line of an interface's constants.txt."""

    name: str
    value: int
    symbol: str


@dataclass(frozen=True)
class Abi:
    native: dict[str, Constant]
    facts: list[Fact]

    def facts_about(self, constant: Constant) -> list[Fact]:
        """The first is the constant's value; the others are accepted for it."""
        return [fact for fact in self.facts if fact.name == constant.name]

    def value_of(self, constant: Constant) -> int:
        """A constant that the interface lacks keeps Keel's value."""
        facts = self.facts_about(constant)
        return facts[0].value if facts else constant.value

    def own(self, constant: Constant) -> Constant:
        facts = self.facts_about(constant)
        return (
            replace(constant, value=facts[0].value, symbol=facts[0].symbol) if facts else constant
        )

    def handles(self) -> list[tuple[Fact, Constant]]:
        pairs = ((fact, self.native[fact.name]) for fact in self.facts if fact.name in self.native)
        return [pair for pair in pairs if pair[1].c_type in HANDLE_TYPES]


def read_abi(folder: Path, constants: dict[str, list[Constant]]) -> Abi:
    """The standard ABI's folder has no list, since it differs in nothing."""
    path = folder / "constants.txt"
    lines = [row.split() for row in rows_of(path)] if path.exists() else []
    return Abi(
        {constant.name: constant for group in constants.values() for constant in group},
        [Fact(name, int(value, 0), "".join(symbol)) for name, value, *symbol in lines],
    )


def switch(name: str, cases: dict[int, int]) -> str:
    changes = {value: result for value, result in cases.items() if value != result}
    lines = [f"static inline int64_t {name}(int64_t value)", "{"]
    if changes:
        lines += [f"    if (likely(value > {max(changes)}))", "        return value;"]
        lines += ["    switch (value) {"]
        for result in dict.fromkeys(changes.values()):
            labels = " ".join(f"case {value}:" for value in changes if changes[value] == result)
            lines.append(f"    {labels} return {result};")
        lines += ["    }"]
    return "\n".join([*lines, "    return value;", "}"])


def enumeration(abi: Abi, name: str, members: list[Constant]) -> list[str]:
    exports: dict[int, int] = {each.value: abi.value_of(each) for each in members}
    imports: dict[int, int] = {}
    for member in members:
        for value in [abi.value_of(member), *(fact.value for fact in abi.facts_about(member))]:
            imports.setdefault(value, member.value)

    # A plain number that happens to be one of Keel's constants must not act as it. It changes
    # places with a number that the translation has set free.
    clashing = sorted(exports.keys() - imports.keys())
    free = sorted(imports.keys() - exports.keys())
    for clash, spare in zip(
        clashing, [NATIVE_BLOCK_OF_19] if name == "darg" else free, strict=False
    ):
        imports[clash] = spare
        exports[spare] = clash
    return [switch(f"import_{name}", imports), switch(f"export_{name}", exports)]


def bit_set(name: str, bits: dict[int, int]) -> str:
    """Bits without a meaning stay without one."""
    terms = [f"(value & {bit} ? {result} : 0)" for bit, result in bits.items()]
    terms.append(f"(value & ~{sum(bits)} ? 1 << 30 : 0)")
    return f"static inline int {name}(int value)\n{{\n    return {' | '.join(terms)};\n}}"


def translators(abi: Abi) -> list[str]:
    functions = []
    for name, pattern in ENUMERATIONS.items():
        members = [each for each in abi.native.values() if re.fullmatch(pattern, each.name[4:])]
        if name in BIT_SETS:
            bits = {abi.value_of(each): each.value for each in members}
            functions.append(bit_set(f"import_{name}", bits))
            functions.append(bit_set(f"export_{name}", {b: a for a, b in bits.items()}))
        else:
            functions += enumeration(abi, name, members)
    return functions


def translation_header(abi: Abi) -> str:
    lines = [
        BANNER,
        "#ifndef KEEL_TRANSLATION_H",
        "#define KEEL_TRANSLATION_H\n",
        '#include "binding/bridge.h"\n',
        *(f"#define NATIVE_{name[4:]} ({each.value})" for name, each in abi.native.items()),
        *translators(abi),
        "#endif\n",
    ]
    return "\n".join(lines)


def initialised(declaration: str, elements: dict[str, str]) -> str:
    lines = [f"    {designator} = {value}," for designator, value in elements.items()]
    return "\n".join([f"{declaration} = {{", *lines, "};"])


def hashed_integers(abi: Abi) -> dict[str, str]:
    """In the slots where mpich/abi.h looks. If names share a value, it means the first."""
    slots: dict[str, tuple[int, int]] = {}
    for fact, native in abi.handles():
        place = f"[{class_index(native)}][{(fact.value << 2 | fact.value >> 30) % 1024}]"
        if slots.setdefault(place, (fact.value, native.value))[0] != fact.value:
            raise ValueError(f"{fact.name} falls into the slot of another handle")
    return {place: f"{{{value:#x}, {native}}}" for place, (value, native) in slots.items()}


def class_index(constant: Constant) -> str:
    return f"CLASS_{HANDLE_TYPES[constant.c_type].upper()}"


def handle_tables(abi: Abi) -> str:
    """What abi.h declares. A name's first line comes last here, and so prevails."""
    handles = abi.handles()[::-1]
    tables = {
        "const int integer_of_native[PREDEFINED_LIMIT]": {
            f"[{native.value}]": f"(int){fact.value:#x}" for fact, native in handles
        }
    }

    if any(fact.symbol for fact, _ in handles):
        tables["void *const address_of_native[PREDEFINED_LIMIT]"] = {
            f"[{native.value}]": fact.symbol for fact, native in handles
        }
        tables["void *const address_of_integer[CLASS_COUNT][FORTRAN_LIMIT]"] = {
            f"[{class_index(native)}][{fact.value}]": fact.symbol for fact, native in handles
        }
    else:
        tables["const struct predefined by_integer[CLASS_COUNT][INTEGER_SLOTS]"] = hashed_integers(
            abi
        )

    return "\n".join([BANNER, '#include "abi.h"\n', *starmap(initialised, tables.items()), ""])


def predefined_objects(abi: Abi) -> str:
    """The objects whose addresses are handles, for the list in abi/openmpi/objects.c."""
    natives = {fact.symbol: native for fact, native in reversed(abi.handles())}
    lines = [
        f"OBJECT({symbol}, {HANDLE_TYPES[native.c_type].upper()}_SIZE, {native.value})"
        for symbol, native in natives.items()
    ]
    return "\n".join([BANNER, *lines, ""])

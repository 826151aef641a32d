"""The plugin API's structures and the libraries' symbols may grow, but never change.

layouts.txt and symbols.txt hold what has been promised. After an addition, run this file with
KEEL_TEST_UPDATE=1, and raise KEEL_API_MINOR or the library's version."""

import os
import platform
import re

import pytest

from support import TESTS
from support.processes import output

COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
ATTRIBUTE = re.compile(r"__attribute__\(\(.*?\)\)\)|_Alignas\(.*?\)")

# Each is a limit that both sides build into their code.
CONSTANT = re.compile(r"^#define (KEEL_\w+_(?:LIMIT|SIZE|PAYLOAD|LINE|MAJOR)|KEEL_MORE) ", re.M)


def members(body):
    """The members of an anonymous union count as the structure's own."""
    body = ATTRIBUTE.sub("", body)
    while (flatter := re.sub(r"\{[^{}]*\}(?= \w)", "", body)) != body:
        body = flatter

    for declaration in re.sub(r"union \{|\}", "", body).split(";"):
        function = re.search(r"\(\*(\w+)\)", declaration)
        plain = re.findall(r"(\w+)(?:\[[^]]*\])?\s*(?:,|$)", declaration.strip())
        yield from [function[1]] if function else plain


def facts(text):
    """Pairs of a name, and the C expressions for what is fixed of it."""
    for name, body in re.findall(r"^struct (\w+) \{(.*?)^\};", text, re.DOTALL | re.MULTILINE):
        for member in members(body):
            place = f"offsetof(struct {name}, {member})"
            yield f"{name}.{member}", place, f"sizeof ((struct {name} *)0)->{member}"

    for body in re.findall(r"\benum (?:\w+ )?\{(.*?)\}", text, re.DOTALL):
        yield from ((name, name) for name in re.findall(r"\bKEEL_\w+", body))
    yield from ((name, name) for name in CONSTANT.findall(text))


def compare(name, lines):
    path = TESTS / "plugins" / name
    if os.environ.get("KEEL_TEST_UPDATE") == "1":
        path.write_text("".join(f"{line}\n" for line in lines))

    promised = path.read_text().splitlines()
    assert [line for line in promised if line not in lines] == [], "a promise is broken"
    assert [line for line in lines if line not in promised] == [], f"add these to {name}"


def test_layouts(keel, tmp_path):
    if platform.architecture()[0] != "64bit":
        pytest.skip("the offsets are those of 64-bit machines")

    headers = sorted(keel.prefix.glob("include/keel/*.h"))
    text = COMMENT.sub("", "".join(header.read_text() for header in headers))
    source = [f"#include <keel/{header.name}>" for header in headers] + ["int main(void) {"]

    for name, *values in facts(text):
        numbers = "".join(f", (long long)({value})" for value in values)
        source.append(f'printf("{name}{" %lld" * len(values)}\\n"{numbers});')

    (tmp_path / "layouts.c").write_text("\n".join([*source, "}\n"]))
    compare("layouts.txt", output(keel.compile(tmp_path / "layouts.c", mpi=False)).splitlines())


def test_symbols(keel):
    """tests/abi holds the standard's own names."""
    lines = []

    for library in ("libkeel-core.so.1", "libkeel-runtime.so.1", "libmpi_abi.so.1"):
        listing = output("nm", "-D", "--defined-only", "--format=posix", keel.lib / library)
        names = re.findall(r"^(?:keel_|MPIX_)\S+", listing, re.MULTILINE)
        lines += [f"{library} {name}" for name in sorted(names)]
    compare("symbols.txt", lines)

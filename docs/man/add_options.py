#!/usr/bin/env python3
"""Prints a man page, with the rows of mpiexec's table of options in place of @options@."""

import re
import sys
from pathlib import Path

ROW = re.compile(
    r'\{\.help = "(?P<heading>[^"]*)"\}'
    r'|\{"(?P<names>[^"]*)",\s*"(?P<values>[^"]*)",\s*\w+,\s*"(?P<help>[^"]*)"\}'
)


def spelling(name: str) -> str:
    return rf"\fB{'--' if len(name) > 2 else '-'}{name}\fR"


def paragraph(row: re.Match[str]) -> str:
    if row["heading"]:
        return f".SS {row['heading']}"

    names = ", ".join(map(spelling, row["names"].split()))
    values = rf" \fI{row['values']}\fR" if row["values"] else ""
    return f".TP\n{names}{values}\n{row['help']}".replace("-", r"\-")


def main() -> None:
    page, source = (Path(name).read_text(encoding="utf-8") for name in sys.argv[1:])
    print(page.replace("@options@", "\n".join(map(paragraph, ROW.finditer(source)))), end="")


if __name__ == "__main__":
    main()

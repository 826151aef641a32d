"""Writes generated files."""

from pathlib import Path

BANNER = "/* Generated from the API table. */"


def write_if_changed(path: Path, text: str) -> None:
    """A file that keeps its date is not compiled again."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")

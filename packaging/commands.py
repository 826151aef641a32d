"""Running the tools that do the work."""

import subprocess
from pathlib import Path

from contents import PackagingError

LINES_SHOWN = 40


def run(*command: str | Path, cwd: Path | None = None) -> str:
    """Gives what the command wrote to stdout. If it fails, its last lines are the error."""
    try:
        result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace")
    except FileNotFoundError:
        raise PackagingError(f"{command[0]} is not installed; see docs/packaging.md") from None

    if result.returncode != 0:
        lines = (result.stdout + result.stderr).splitlines()[-LINES_SHOWN:]
        raise PackagingError("\n".join([f"{command[0]} has failed:", *lines]))
    return result.stdout.strip()

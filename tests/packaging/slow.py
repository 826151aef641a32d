"""Commands that may take minutes, and may chatter."""

from support.processes import run, succeeded

SLOW = 1800


def slowly(*command, **options):
    return succeeded(run(*command, timeout=SLOW, **options), quiet=False)

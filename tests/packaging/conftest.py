"""The slow checks need KEEL_TEST_FULL=1, and this machine's Debian mirror: run them with pytest
itself, since tests/run cuts the network off. Their jobs isolate themselves."""

import os
import shutil

import pytest

from support.processes import output


@pytest.fixture(scope="session")
def needs():
    """Skips the test unless it is wanted, and the given programs are installed."""

    def check(*programs):
        if os.environ.get("KEEL_TEST_FULL") != "1":
            pytest.skip("it takes minutes; set KEEL_TEST_FULL=1")
        for program in programs:
            if not shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin"):
                pytest.skip(f"{program} is not installed")

    return check


@pytest.fixture(scope="session")
def mirror():
    """The address and the release that apt uses here."""
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI) $(CODENAME)", "Label: Debian"]
    found = [line.split() for line in output(*query).splitlines()]
    return min(found, key=lambda each: len(each[1]))

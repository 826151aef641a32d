import pytest

from support import TESTS


@pytest.fixture(scope="session")
def actor(keel):
    return keel.compile(TESTS / "launch" / "actor.c")


@pytest.fixture(scope="session")
def member(keel):
    return keel.compile(TESTS / "launch" / "member.c", "-lkeel-runtime", mpi=False)


@pytest.fixture(scope="session")
def census(keel):
    return keel.compile(TESTS / "cluster" / "census.c")

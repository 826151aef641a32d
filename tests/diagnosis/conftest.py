import pytest

from support import TESTS


@pytest.fixture(scope="session")
def stuck(keel):
    return keel.compile(TESTS / "diagnosis" / "stuck.c")

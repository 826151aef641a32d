"""A faulty plugin or setting draws one message in a job, with the file, cause and remedy."""

import os
import random

import pytest

from support import TESTS
from support.sample import Sample


def edited(old, new):
    def spoil(keel, sample):
        sample.edit(old, new)
        return sample.descriptor

    return spoil


def built(flag):
    return lambda keel, sample: sample.build(keel, flag).library


def rewritten(change):
    def spoil(keel, sample):
        sample.library.write_bytes(change(sample.build(keel).library.read_bytes()))
        return sample.library

    return spoil


def replaced(part, make):
    def spoil(keel, sample):
        path = getattr(sample, part)
        path.unlink(missing_ok=True)
        make(path)
        return path

    return spoil


FAULTS = {
    "syntax": (edited("[plugin]", "[plugin"), ":1: this line is neither"),
    "misspelt-key": (edited("priority", "priorty"), ':7: there is no key "priorty"; did you mean'),
    "missing-key": (edited("library =", "# library ="), "gives no library"),
    "repeated-key": (edited("api", "version = 1\napi"), ":5: version is given twice"),
    "bad-priority": (edited("500", "high"), 'priority "high" is not a whole number'),
    "bad-type": (edited("type = size", "type = sise"), 'did you mean "size"'),
    "bad-default": (edited("4K", "4"), "below the minimum"),
    "other-name": (edited("name = sample", "name = other"), "must be named transport-other.ini"),
    "newer-major": (edited("api = 1.0", "api = 2.0\nnovelty = 1"), "built for plugin API 2.0"),
    "older-major": (edited("api = 1.0", "api = 0.9"), "built for plugin API 0.9"),
    "newer-minor": (edited("api = 1.0", "api = 1.99"), "built for plugin API 1.99"),
    "empty-descriptor": (replaced("descriptor", lambda path: path.touch()), "gives no kind"),
    "fifo-descriptor": (replaced("descriptor", os.mkfifo), "not a plain file"),
    "missing-library": (lambda keel, sample: sample.library, "No such file"),
    "fifo-library": (replaced("library", os.mkfifo), "not a plain file"),
    "junk-library": (rewritten(lambda data: b"junk" * 99), "not a shared library"),
    "truncated": (rewritten(lambda data: data[:5000]), "cut short"),
    "zeroed": (rewritten(lambda data: data[:5000].ljust(len(data), b"\0")), "damaged"),
    "other-symbol": (built("-Dkeel_plugin_v1=keel_plugin_v2"), "not for plugin API 1"),
    "no-table": (built("-DON_ENTRY=return NULL"), "no complete table"),
    "other-plugin": (built('-DNAME="other"'), "holds another plugin"),
    "short-table": (built("-DTABLE_SIZE=16"), "lacks a call"),
    "missing-call": (built("-DPROGRESS=NULL"), "lacks a call"),
}


@pytest.fixture
def program(keel):
    return keel.compile(TESTS / "tools" / "sum.c")


@pytest.mark.parametrize("spoil, cause", FAULTS.values(), ids=FAULTS)
class TestFaultyPlugin:
    @pytest.fixture(autouse=True)
    def _spoilt(self, keel, tmp_path, spoil, cause):
        sample = Sample(tmp_path)
        self.env = sample.env
        self.words = [str(spoil(keel, sample)), cause]

    def check(self, text, remedy):
        [line] = text.splitlines()
        assert [word for word in [*self.words, remedy] if word not in line] == [], line

    def test_keel_info_says_why(self, keel):
        plugin = keel.info("transport.sample.label=x", env=self.env)["plugins"]["transport.sample"]
        assert not plugin["usable"]
        self.check(plugin["reason"], "install")

    def test_a_job_goes_on_without_it(self, keel, program):
        result = keel.job(4, program, env=self.env)
        assert (result.returncode, result.stdout) == (0, "sum 6\n")
        self.check(result.stderr, "KEEL_TRANSPORT=^sample")

    def test_a_job_that_asks_for_it_stops(self, keel, program):
        result = keel.job(4, program, env=self.env | {"KEEL_TRANSPORT": "shm,sample"})
        assert (0 < result.returncode < 128, result.stdout) == (True, "")
        self.check(result.stderr, "choose another in KEEL_TRANSPORT")


def test_the_remedy_silences_the_message(keel, program, tmp_path):
    sample = Sample(tmp_path)
    sample.edit("[plugin]", "[plugin")

    result = keel.job(4, program, env=sample.env | {"KEEL_TRANSPORT": "^sample"})
    assert (result.returncode, result.stderr) == (0, "")


def test_a_stray_file_is_mentioned_once(keel, program, tmp_path):
    (tmp_path / "notes.ini").touch()
    (tmp_path / "._transport-shm.ini").touch()

    result = keel.job(4, program, env={"KEEL_PLUGIN_PATH": tmp_path})
    [line] = result.stderr.splitlines()
    assert result.returncode == 0
    assert f"{tmp_path}/notes.ini: a descriptor is named KIND-NAME.ini" in line


@pytest.mark.parametrize(
    "settings, env, words",
    [
        ([], {"KEEL_TRANSPORT": "smh"}, 'did you mean "shm"'),
        (["transport=bogus"], {}, '"bogus" is not installed; the choices are: '),
        (["transport.shm.pol=1M"], {}, 'did you mean "transport.shm.pool"'),
    ],
)
def test_a_misspelling_stops_the_job_with_one_message(keel, program, settings, env, words):
    result = keel.job(4, program, settings=settings, env=env)
    [line] = result.stderr.splitlines()
    assert (0 < result.returncode < 128, result.stdout) == (True, "")
    assert words in line


def test_a_library_cut_anywhere_is_refused(keel, tmp_path):
    data = Sample(tmp_path).build(keel).library.read_bytes()
    lengths = [0, 63, 64, len(data) - 1, *random.Random(1).sample(range(len(data)), 20)]

    for length in lengths:
        sample = Sample(tmp_path, f"cut{length}")
        sample.library.write_bytes(data[:length])

    plugins = keel.info(env=sample.env)["plugins"]
    for length in lengths:
        cause = "cut short" if length >= 64 else "not a shared library"
        assert cause in plugins[f"transport.cut{length}"]["reason"]


@pytest.mark.parametrize("action", ["abort()", "_Exit(0)", "absent_function()"])
def test_keel_info_outlives_a_plugin_that_dies(keel, tmp_path, action):
    sample = Sample(tmp_path).build(
        keel, f'-DON_ENTRY=(void)!freopen("err", "w", stderr); {action}'
    )

    plugin = keel.info(env=sample.env, cwd=tmp_path)["plugins"]["transport.sample"]
    assert not plugin["usable"]
    assert str(sample.library) in plugin["reason"]

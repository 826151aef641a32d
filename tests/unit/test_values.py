"""Values of each type, and INI files however they were typed and saved."""

import os
import random
from fractions import Fraction

import pytest

from support.sample import Sample

SECOND = 10**9
UNITS = {
    "size": {"K": 2**10, "kb": 2**10, "M": 2**20, "MiB": 2**20, "g": 2**30, "TB": 2**40},
    "duration": {"": SECOND, "us": 1000, "ms": 10**6, "s": SECOND, "min": 60 * SECOND},
}


def parse(keel, folder, kind, texts):
    """The number of each text, or None if it is refused."""
    sections = "".join(f"[setting.v{n}]\ntype = {kind}\ndefault = 0\n" for n in range(len(texts)))
    env = Sample(folder, extra=sections).env
    names = [f"transport.sample.v{n}" for n in range(len(texts))]

    settings = keel.info(*map("=".join, zip(names, texts, strict=True)), env=env)["settings"]
    return [settings[n]["number"] if settings[n]["source"] != "default" else None for n in names]


@pytest.mark.parametrize(
    "kind, cases",
    [
        ("integer", {"-7": -7, "+7": 7, "010": 10, str(2**63 - 1): 2**63 - 1, str(2**63): None}),
        ("integer", dict.fromkeys(["1.5", "1K", "0x10", "1e3", "-", "1 2", "1,000"])),
        ("size", {"4096": 4096, "1.5G": 3 << 29, "64 KiB": 65536, ".5k": 512, "7b": 7}),
        ("size", dict.fromkeys(["-1", "1.000", "K", "1X", "1KK", "8388608T", "."])),
        ("duration", {"2": 2 * SECOND, "0.1": SECOND // 10, "5ns": 5, "1h": 3600 * SECOND}),
        ("duration", dict.fromkeys(["-1s", "1d", "1:30", "soon", "3000000h"])),
        ("boolean", {"true": 1, "Yes": 1, "ON": 1, "1": 1, "false": 0, "no": 0, "0": 0, "2": None}),
    ],
)
def test_known_values(keel, tmp_path, kind, cases):
    assert parse(keel, tmp_path, kind, list(cases)) == list(cases.values())


@pytest.mark.parametrize("kind", UNITS)
def test_random_quantities_are_exact_or_too_large(keel, tmp_path, kind):
    generator = random.Random(kind)
    texts, expected = [], []

    for _ in range(300):
        unit, factor = generator.choice(list(UNITS[kind].items()))
        number = str(generator.randrange(10 ** generator.randint(1, 14)))
        number += generator.choice(["", f".{generator.randrange(10**12):012}"])
        exact = int(Fraction(number) * factor)
        texts.append(number + generator.choice(["", " "]) + unit)
        expected.append(exact if exact < 2**63 else None)

    assert parse(keel, tmp_path, kind, texts) == expected


def random_file(generator, label):
    def pick(*choices):
        return generator.choice(choices)

    def line(text):
        comment = pick("", " ", " ; why", "\t# it's = [so]")
        return pick("", "  ", "\t") + text + comment + newline + pick("", newline, f"; x{newline}")

    def entry(key, value):
        return line(pick(key, key.upper()) + pick("=", " = ", "\t=\t", ": ") + value)

    newline = pick("\n", "\r\n", "\r")
    quote = pick('"', "'") if " " in label else pick("", '"', "'")
    text = pick("", "\ufeff") + line(pick("[transport.sample]", "[ Transport.SAMPLE ]"))
    text += entry("room", pick("2M", "2 MB", '"2m"')) + entry("label", quote + label + quote)
    return pick(text, text.rstrip()).encode()


@pytest.mark.parametrize("seed", range(5))
def test_how_a_file_is_typed_changes_nothing(keel, tmp_path, seed):
    generator = random.Random(seed)
    path = tmp_path / "my.ini"
    env = {**Sample(tmp_path / "plugins").env, "KEEL_CONFIG": path}

    for label in ["eth0", "a#b;c=d:e", " ssh -o x ; y # z ", "größe", "long" * 20000]:
        path.write_bytes(random_file(generator, label))
        report = keel.info(env=env)
        assert report["errors"] == []
        assert report["settings"]["transport.sample.label"]["value"] == label
        assert report["settings"]["transport.sample.room"]["number"] == 2 << 20


@pytest.mark.parametrize(
    "make, words",
    [
        (lambda path: path.write_text("log = info\n", encoding="utf-16"), "save it as UTF-8"),
        (lambda path: path.write_text("#\n" * 2**20), "limit of 1 MiB"),
        (os.mkfifo, "not a plain file"),
        (os.mkdir, "not a plain file"),
    ],
    ids=["utf-16", "huge", "fifo", "folder"],
)
def test_what_is_no_ini_file_is_refused(keel, tmp_path, make, words):
    path = tmp_path / "my.ini"
    make(path)

    [error] = keel.info(env={"KEEL_CONFIG": path})["errors"]
    assert error.startswith(f"{path}: ")
    assert words in error

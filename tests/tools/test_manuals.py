"""The manual, man pages and bash completion."""

import os
import re
import shutil

import pytest

from support import ROOT
from support.processes import output, wait_until

SETTINGS_TABLE = re.compile(r"(?<=\| default \| meaning \|\n\|---\|---\|---\|---\|\n)(\|.*\n)*")


def row_of(setting):
    kind = setting["type"]
    if setting["choices"]:
        kind = ", ".join(f"`{choice}`" for choice in setting["choices"].split())
    default = f"`{setting['default']}`" if setting["default"] else ""
    meaning = setting["help"].replace("*", r"\*")
    return f"| `{setting['name']}` | {kind} | {default} | {meaning} |\n"


def test_settings_table(keel):
    page = ROOT / "docs" / "settings.md"
    rows = [row_of(setting) for _, setting in sorted(keel.info()["settings"].items())]

    if os.environ.get("KEEL_TEST_UPDATE"):
        page.write_text(SETTINGS_TABLE.sub(lambda _: "".join(rows), page.read_text()))
    table = SETTINGS_TABLE.search(page.read_text())[0]
    assert rows and [row for row in rows if row not in table] == []


def test_links_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page, name)


def test_each_tool_has_a_page_with_its_options(keel):
    if not shutil.which("groff"):
        pytest.skip("groff is not installed")

    for tool in keel.bin.iterdir():
        page = keel.prefix / "share" / "man" / "man1" / f"{tool.name}.1"
        text = output("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=300n", page)
        rows = re.findall(r"^  (-.*?)(?:  |$)", output(tool, "--help"), re.M)
        options = re.findall(r"(?:^| )(--?[A-Za-z][-:a-z]*)", " ".join(rows))

        assert tool.name in text and options
        assert [option for option in options if option not in text] == [], tool.name


@pytest.fixture
def complete(keel):
    script = """
        source "$0"
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _keel "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        printf '%s\\n' "${COMPREPLY[@]}"
    """

    def offers(tool, *words, **options):
        file = keel.prefix / "share" / "bash-completion" / "completions" / tool
        return sorted(
            output("bash", "-c", script, file, keel.bin / tool, *words, **options).split()
        )

    return offers


def test_completion(complete, tmp_path):
    (tmp_path / "zq$(touch${IFS}hit)").touch()

    assert complete("mpiexec", "--pr") == [
        "--prefix",
        "--prepend-pattern",
        "--prepend-rank",
        "--profile",
        "--prtemca",
    ]
    assert complete("mpirun", "-n", "2", "--bind-to", "n") == ["none", "numa"]
    assert complete("keel-info", "--set", "deadl") == ["deadlock.action=", "deadlock.delay="]
    assert complete("keel-ps", "--s") == ["--stack"]
    assert "hostname" in complete("mpiexec", "-n", "2", "hostn")

    assert complete("mpiexec", "zq", cwd=tmp_path) == ["zq$(touch${IFS}hit)"]
    assert not (tmp_path / "hit").exists()


def test_completion_of_jobs(keel, complete):
    job = keel.start_job(1, "sleep", 1000)

    wait_until(lambda: str(job.pid) in complete("keel-ps", ""))

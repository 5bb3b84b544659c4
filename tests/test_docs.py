"""The manual's examples run, its other commands parse, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from benchmark.cli import main, parse
from benchmark.protocol.schema import Protocol
from benchmark.settings import Settings

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "reports" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(code):
    lines = code.replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line.removeprefix("$ "), comments=True))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_the_examples_run(page, corpus, store, isolated):
    shutil.copytree(corpus.parent, "recordings")
    shutil.copytree(ROOT / "examples", "examples")
    for language, code in blocks(page):
        if file := re.match(r"# ([\w.]+\.(?:py|yaml))\n", code):
            Path(file[1]).write_text(code, "utf-8")
        elif language == "python":
            subprocess.run([sys.executable, "-c", code], check=True)
        elif language == "sh":
            for program, *arguments in commands(code):
                if program == "speakerbench":
                    assert main(arguments) == 0, arguments
                else:
                    assert program == "python"
                    subprocess.run([sys.executable, *arguments], check=True)


@every_page
def test_the_other_commands_parse(page):
    typed = "\n".join(code for language, code in blocks(page) if language == "console")
    for words in commands("\n".join(re.findall(r"^\$ (?:.*\\\n)*.*", typed, re.MULTILINE))):
        if words[0] == "speakerbench":
            assert parse(words[1:]).command == words[1]
        elif words[:2] == ["mlflow", "run"] and "-e" not in words:
            Settings.parse(**dict(word.split("=", 1) for word in words if "=" in word))


@every_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_every_option_and_protocol_field_is_described():
    text = (ROOT / "docs" / "protocols.md").read_text("utf-8")
    names = [*(f"--{option.name.replace('_', '-')}" for option in fields(Settings)), *Protocol.model_fields]
    assert [name for name in names if f"`{name}`" not in text] == []

"""The manual's examples run, and its links lead somewhere."""

import inspect
import re
import shlex
import shutil
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest

import cancerdash
from cancerdash.cli import main, parser
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.samples import samples
from docs import make_api

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def commands(page):
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if words[:1] == ["cancerdash"] and words[1:]:
            yield words[1:]


def needs_no_file_of_the_readers(words):
    named = list(takewhile(lambda word: not word.startswith("-"), words[1:]))
    return named and all(word in samples() or Path(word).exists() for word in named)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_resolve(page, tmp_path, monkeypatch, request):
    if re.search("read_csv|rotterdam.csv", "".join(blocks(page, "python") + blocks(page, "sh"))):
        for table in request.getfixturevalue("shared").glob("data/tables/*.csv"):
            shutil.copyfile(table, tmp_path / table.name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    for words in commands(page):
        parser().parse_args(words)
        if needs_no_file_of_the_readers(words):
            assert main(words) == 0, words
    if code := "\n".join(blocks(page, "python")):
        Path("example.py").write_text(code, "utf-8")
        subprocess.run([sys.executable, "example.py"], check=True)
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_the_api_reference_is_that_of_todays_docstrings():
    assert make_api.PAGE.read_text("utf-8") == "\n".join(make_api.sections())


def test_read_names_and_explains_every_option_of_the_command():
    options = {*Roles.model_fields, *Layout.model_fields}
    assert inspect.signature(cancerdash.read).parameters.keys() == {"data", *options}
    assert options < set(re.findall(r"(\w+): ", cancerdash.read.__doc__))

"""The docs' examples run, and their links lead somewhere."""

import re
import runpy
import shlex
import shutil

import pytest

import toda_hf
from conftest import ROOT, python, toda
from toda_hf import DEFAULT_MODEL
from toda_hf.logs.named.registry import formats
from toda_hf.tasks.registry import own_keys

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need the corpora, hours or an account. Other tests run the same commands on tiny stand-ins.
NEEDS_MORE = re.compile(
    r"toda (build|grid|chat|serve)|multilingual|recipes/|runs/|my-account/(?!toda --dry-run)"
)


def blocks(page, language):
    found = re.findall(rf"^( *)```{language}\n(.*?)^\1```", page.read_text(), re.DOTALL | re.MULTILINE)
    return [re.sub(f"(?m)^{indent}", "", code) for indent, code in found]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
@pytest.mark.slow
def test_examples_run(page, dataset, encoder, t5, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(dataset, "toda")
    shutil.copytree(ROOT / "examples", "examples")
    if page.name == "models.md":
        shutil.copytree(DEFAULT_MODEL, "my-tagger")
    if page.name == "own-trainer.md":  # a folder comes before the Hub's model of the same name
        shutil.copytree(encoder, "sentence-transformers/all-MiniLM-L6-v2")
        shutil.copytree(t5, "google-t5/t5-small")
    monkeypatch.setattr("toda_hf.tasks.acts.task.MAX_EPOCHS", 1)
    monkeypatch.setattr("toda_hf.tasks.states.task.MAX_EPOCHS", 1)
    monkeypatch.setattr("toda_hf.tasks.states.guided.task.MAX_EPOCHS", 1)
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("toda ") and not NEEDS_MORE.search(line):
            run = toda(*shlex.split(line, comments=True)[1:])
            assert run.status == line.endswith("# exits with 1"), run.err
            assert "Error:" not in run.err
    names = {}
    for code in blocks(page, "python"):
        if "trust_remote_code" in code:  # it registers classes for the whole process
            python(code + "print('{}')")
        elif not NEEDS_MORE.search(code):
            exec(code, names)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", name).lower().replace(" ", "-") for name in headings]


def test_every_public_name_is_in_the_reference():
    reference = "".join(page.read_text() for page in (ROOT / "docs" / "reference").glob("*.md"))
    assert set(re.findall(r"(?m)^::: toda_hf.*\.(\w+)$", reference)) >= set(toda_hf.__all__)


def test_every_key_of_a_recipe_is_explained():
    assert set(re.findall(r"`(\w+)`", (ROOT / "docs" / "training.md").read_text())) >= own_keys()


def test_every_format_is_among_the_sources():
    assert set(re.findall(r"\| `(\w[\w-]*)` \|", (ROOT / "docs" / "sources.md").read_text())) == set(
        formats()
    )


def test_the_tables_of_results_match_the_raw_results():
    script = runpy.run_path(str(ROOT / "benchmarks" / "write_tables.py"))
    page = script["PAGE"].read_text()
    assert script["filled"](page) == page

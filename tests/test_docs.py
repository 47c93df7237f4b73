"""The manual's links lead somewhere, no page is lost, and its example runs."""

import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [README, *MANUAL, *sorted((ROOT / "resources").rglob("*.md"))]
SOURCES = ("xai_desktop", "resources", "tests", "scripts", "packaging", ".github", ".ci")
TEXTS = ("", ".py", ".toml", ".sh", ".yml", ".spec", ".nsi", ".txt")


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)


def headings(page):
    """As anchors."""
    found = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in found]


def links(page):
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub("`[^`]*`", "", prose(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def broken(targets):
    return [
        f"{path.relative_to(ROOT)}#{anchor}"
        for path, anchor in targets
        if not path.exists() or (anchor and anchor not in headings(path))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_to_one_place(page):
    assert broken(links(page)) == []
    assert [anchor for anchor, count in Counter(headings(page)[1:]).items() if count > 1] == []


def test_the_pages_that_code_names_exist():
    files = [*ROOT.iterdir(), *(each for name in SOURCES for each in (ROOT / name).rglob("*"))]
    named = [
        (ROOT / path, anchor)
        for file in files
        if file.suffix in TEXTS and file.is_file()
        for path, anchor in re.findall(
            r"\b(docs/[\w/-]+\.md)#?([\w-]*)", file.read_text(encoding="utf-8", errors="replace")
        )
    ]
    assert named
    assert broken(named) == []


def test_every_page_is_in_a_table_of_contents():
    contents = [page for page in (README, *MANUAL) if page.name == "README.md"]
    listed = {path for page in contents for path, _ in links(page)}
    assert [page.name for page in MANUAL if page not in listed] == []


def test_the_python_example_runs(capsys):
    page = (ROOT / "docs" / "scripting.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], {})
    assert "petal" in capsys.readouterr().out

import shutil
import tomllib
from pathlib import Path

import pytest

from xai_desktop.catalogue import speaking
from xai_desktop.files import declared
from xai_desktop.language import language_for
from xai_desktop.lessons import LESSONS, steps_of
from xai_desktop.lessons.formulas import typeset
from xai_desktop.lessons.texts import (
    Library,
    linked_terms,
    make_user_copies,
    rich,
    shipped,
    user_lessons,
)

RELEASED = sorted((Path(__file__).parent / "format-1").glob("*.toml"))


def write(text, name="lime", encoding="utf-8"):
    user_lessons().mkdir(exist_ok=True)
    (user_lessons() / f"{name}.toml").write_bytes(text.encode(encoding))


def strings(value, key=""):
    if isinstance(value, dict):
        for name, item in value.items():
            yield from strings(item, name)
    elif isinstance(value, str):
        yield key, value


@pytest.mark.parametrize("name", [*LESSONS, "glossary", "common"])
def test_shipped_links_lead_to_terms_and_formulas_can_be_set(name):
    for key, text in strings(shipped(name)):
        if key != "formula":
            assert set(linked_terms(text)) <= set(Library().terms)
        elif text:
            assert "<path" in typeset(text)


@pytest.mark.parametrize("name", LESSONS)
def test_a_file_has_its_lesson_s_steps_in_order(name):
    text = Library().lesson(name)
    assert list(text.steps) == [step.name for step in steps_of(name)]
    assert all(1 <= step.answer <= len(step.choices) for step in text.steps.values())


def test_reading_copies_again_keeps_no_more_validators():
    make_user_copies()
    Library.read_whole()
    kept = declared._adapter.cache_info().currsize
    Library.read_whole()
    assert declared._adapter.cache_info().currsize == kept


def test_untouched_copies_change_nothing_and_edited_ones_are_kept():
    before = [Library().lesson(name) for name in LESSONS]
    make_user_copies()
    library = Library()
    assert [library.lesson(name) for name in LESSONS] == before
    assert not library.problems
    write('format = 1\ntitle = "Lupe"')
    make_user_copies()
    assert Library().lesson("lime").title == "Lupe"


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_file_as_the_first_release_copied_it_is_used_whole(path):
    user_lessons().mkdir(exist_ok=True)
    shutil.copy(path, user_lessons())
    library, theirs = Library(), tomllib.loads(path.read_text(encoding="utf-8"))
    lesson = library.lesson(path.stem if path.stem in LESSONS else "lime")
    assert library.problems == []
    assert lesson.labels.items() >= theirs["labels"].items()
    for name, step in theirs.get("steps", {}).items():
        assert vars(lesson.steps[name]) == step
        # Beside a partly translated step, the built-in choices must still have its answer.
        built_in = shipped(path.stem)["steps"][name]
        assert (built_in["answer"], len(built_in["choices"])) == (
            step["answer"],
            len(step["choices"]),
        )


def test_a_partial_translation_as_notepad_saves_it_overrides_just_its_keys():
    text = 'format = 1\r\n[steps.width]\r\ntitle = "放大镜"\r\ntakeaway.usual = "R² {wide_fit}"\r\n'
    write(text, encoding="utf-8-sig")
    write('format = 1\n[labels]\nguess = "Rate"', "common")
    lesson = Library().lesson("lime")
    assert (lesson.steps["width"].title, lesson.labels["guess"]) == ("放大镜", "Rate")
    assert lesson.steps["width"].intro == shipped("lime")["steps"]["width"]["intro"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('format = 1\ntitle = "open', "not valid TOML"),
        (f"format = {'1' * 5000}", "not valid TOML"),
        (f"title = {'[' * 5000}", "not valid TOML"),
        ('title = "x"', "format = 1"),
        ("format = 2", "format = 1"),
        ('format = 1\ntitel = "x"', "unknown key “titel”. Is it “title”?"),
        ("format = 1\ntitle = 3", "“title” must be text"),
        ("format = 1\nsteps.width.choices = [1, 2]", "“steps.width.choices.1” must be text"),
        ("format = 1\nsteps.width.answer = 4", "“steps.width.answer”"),
        ("format = 1\nsteps.width.choices = []", "“steps.width.answer”"),
        ('format = 1\nsteps.width.takeaway.usual = "{fit.__class__}"', "this step has {narrow}"),
        ('format = 1\nsteps.width.intro = "[x](kernal)"', "links to “kernal”"),
        ("format = 1\nsteps.width.formula = '\\frac{1'", "cannot be set"),
        (f'format = 1\ntitle = "{"x" * 2001}"', "longer than 2,000"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_broken_file_is_named_with_its_cause_and_the_shipped_text_stands_in(text, cause):
    write(text)
    library = Library()
    assert library.lesson("lime").title == shipped("lime")["title"]
    (problem,) = library.problems
    assert cause in problem
    assert str(user_lessons() / "lime.toml") in problem


def test_a_file_in_another_encoding_is_refused_by_name():
    write('format = 1\ntitle = "Größe"', encoding="cp1252")
    library = Library()
    library.lesson("lime")
    assert "UTF-8" in library.problems[0]


def test_markup_is_only_bold_links_and_facts():
    marked = rich("<b>x</b> **y** [z](lime) {a}", {"a": "<i>5 %"}, link="red")
    link = '<a href="lime" style="color:red">z</a>'
    assert marked == f"&lt;b&gt;x&lt;/b&gt; <b>y</b> {link} <b>&lt;i&gt;5\u00a0%</b>"


def test_a_chinese_takeaway_has_a_space_only_beside_digits():
    with speaking(language_for(["zh"])):
        marked = rich("从{low} 到 {name} 为止", {"low": "3 个百分点", "name": "债务"})
    assert marked == "从 <b>3\u00a0个百分点</b>到<b>债务</b>为止"

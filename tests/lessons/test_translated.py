import shutil
import tomllib

import pytest

from tests.class_lessons import hand_in
from tests.languages import install, reworded
from xai_desktop import paths
from xai_desktop.engine.steps import last
from xai_desktop.files.classroom.lesson import ClassLesson
from xai_desktop.language import use_language
from xai_desktop.lessons import LESSONS, steps_of
from xai_desktop.lessons.scenes import points
from xai_desktop.lessons.steps import Lab
from xai_desktop.lessons.texts import Library, make_user_copies, rich, user_lessons
from xai_desktop.ui.lessons.classroom.words import exercise_from
from xai_desktop.workspace.classroom.tally import count_answers

QUICK = ("lime-local", "anchor-box", "shapley-axioms", "fooled-join")
STEPS = [
    pytest.param(lesson, step, id=f"{lesson}-{step.name}", marks=[pytest.mark.slow] * is_slow)
    for lesson in LESSONS
    for step in steps_of(lesson)
    for is_slow in [f"{lesson}-{step.name}" not in QUICK]
]


def german():
    # The mark also turns the alphabetical order of the toy classes around.
    install("de", reworded(lambda text: ("ä" if text == "approved" else "a") + text))


@pytest.mark.parametrize(("lesson", "step"), STEPS)
def test_a_language_changes_no_number_and_no_outcome(lesson, step):
    def run():
        scene = last(step.scenes(Lab(1, Library().lesson(lesson).labels), step.end))
        values = {name: fact.value for name, fact in scene.facts.items()}
        return scene.outcome, {key: each for key, each in values.items() if type(each) is not str}

    english = run()
    german()
    assert run() == english


def test_the_toy_lender_is_named_in_the_language_even_after_an_english_run():
    def result():
        step = steps_of("lime")[0]
        return (
            last(step.scenes(Lab(1, Library().lesson("lime").labels), step.start)).panels[1].result
        )

    assert result().target == "declined"
    install("de", {("lesson", "declined"): "abgelehnt", ("lesson", "Debt"): "Schulden"})
    assert result().target == "abgelehnt"
    assert {part.name for part in result().parts} == {"Income", "Schulden"}


def test_a_teacher_s_copy_starts_from_the_language_in_use():
    german()
    before = [Library().lesson(name) for name in LESSONS]
    copy = tomllib.loads((make_user_copies() / "lime.toml").read_text("utf-8"))
    assert (copy["format"], copy["title"]) == (1, "aLIME's magnifying glass")
    library = Library.read_whole()
    assert ([library.lesson(name) for name in LESSONS], library.problems) == (before, [])


def test_an_english_copy_hides_the_translation_only_where_it_was_edited():
    user_lessons().mkdir()
    path = user_lessons() / "lime.toml"
    shutil.copy(paths.resource("lessons", "lime.toml"), path)
    path.write_text(path.read_text("utf-8").replace("LIME's magnifying glass", "Lupe"), "utf-8")
    german()
    mine, built_in = Library().lesson("lime"), Library(copies=False).lesson("lime")
    assert (mine.title, mine.steps, mine.blurb) == ("Lupe", built_in.steps, built_in.blurb)
    assert mine.blurb.startswith("aUp close")


@pytest.mark.parametrize("slip", ["{{extra}}", "{extra}", "{", "{}", "[Wort](kein-begriff)"])
def test_a_broken_translation_gives_the_english(slip):
    english = Library().lesson("lime").steps["local"].takeaway["usual"]
    install("de", {("lesson", english): english + slip})
    assert Library().lesson("lime").steps["local"].takeaway["usual"] == english


def test_a_number_keeps_its_translated_unit_on_its_line():
    install("de", {"pts": "Pkt."})
    assert rich("{gain}", {"gain": points(0.125).text}) == "<b>+12,5\u00a0Pkt.</b>"


def test_answers_in_any_language_count_for_a_lesson_made_in_another(tmp_path):
    german()
    step = exercise_from(Library(), "lime", "local")
    lesson = ClassLesson(title="Lupe", steps=(step,))
    for language, choice in (("de", 3), ("en", 3), ("zh", 1)):
        install("zh", reworded("中{}".format)) if language == "zh" else use_language([language])
        hand_in(tmp_path / f"{language}.xaianswers", language, lesson, **{step.id: choice})
    for language in ("de", "en", "zh"):
        use_language([language])
        tally = count_answers(lesson, [tmp_path])
        assert (tally.counts(step), tally.left_out) == ([1, 0, 2], ())

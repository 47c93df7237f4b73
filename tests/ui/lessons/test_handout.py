from dataclasses import replace

import numpy as np
import pypdfium2
import pytest
from PySide6.QtPrintSupport import QPrinter

from xai_desktop.engine.steps import finish, last
from xai_desktop.lessons import LESSONS, steps_of
from xai_desktop.lessons.scenes import Bar, Scene, TablePanel, count
from xai_desktop.lessons.texts import Library, StepText
from xai_desktop.ui.documents.pages import pdf_steps
from xai_desktop.ui.lessons.handout import Moment, Worked, answer_key, handout, work_out


def read(source):
    """Each page's words and pixels."""
    pages = list(pypdfium2.PdfDocument(source))
    texts = [" ".join(page.get_textpage().get_text_range().split()) for page in pages]
    return texts, np.array([page.render(scale=0.6).to_numpy() for page in pages])


def printed(pages):
    written = []
    last(pdf_steps([pages], written.append, ""))
    return read(written[0])


def exercise(secret, answer):
    """Two of these differ in all that a student must not see, and in nothing else."""
    text = StepText(
        *("<i>Mine</i>", "Look.", "", "Which {one}?", ["This", "That"], answer, "Move it."),
        *({"usual": f"It is {{size}}, or {secret}."}, f"Try {secret}."),
    )
    case = TablePanel("The case", (), [["Age", "41"]])
    weights = TablePanel("Weights", (), [["Age", Bar(secret, str(secret))]], reach=(0, 999))
    scene = Scene([case, weights], {"size": count(secret)}, ("size",))
    end = Moment(scene, [("Age", str(secret))])
    return Worked(text, {"size": "Size"}, Moment(scene, [("Age", "41")]), end, given=(0,))


def test_a_handout_is_the_same_whatever_the_answers_are_and_its_key_is_not(qapp):
    lesson, pair = Library().lesson("sure"), (exercise(123, 1), exercise(789, 2))
    (words, pixels), (_, others) = (printed(handout(lesson, [each], 1)) for each in pair)
    assert np.array_equal(pixels, others)
    assert all(each in words[0] for each in ("<i>Mine</i>", "Which {one}?", "Age: 41", "Size: _"))
    (key,), _ = printed(answer_key(lesson, pair[1:], 1, {}))
    assert all(each in key for each in ("That", "It is 789", "Age: 789", "Size: 789"))
    assert "This" not in key


@pytest.mark.slow
def test_any_steps_make_a_handout_even_one_with_words_alone(qapp):
    library = Library()
    lesson = library.lesson("sure")
    price = finish(work_out(steps_of("sure")[1], lesson, 1))
    text = replace(exercise(1, 0).text, choices=[], takeaway={"usual": "Any {answer} will do."})
    worked = [Worked(text, {}, case="<p>A fine film.</p>"), price]
    (first, second), _ = printed(handout(lesson, worked, 1))
    assert "A fine film." in first
    assert "will do" not in first
    assert "Error, ε: 10.0 pts" in second
    assert "18,445" not in second
    (first, second, terms), _ = printed(answer_key(lesson, worked, 1, library.terms))
    assert "Any {answer} will do." in first
    assert "18,445" in second
    assert "Hoeffding" in terms
    assert "KL-LUCB" not in terms


@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_s_handout_has_a_page_a_step_and_its_key_the_answers(room, tmp_path, lesson):
    room.open(lesson)
    for name in ("handout", "key"):
        room.view.save_handout(tmp_path / f"{name}.pdf", key=name == "key")
        room.settle()
    steps = room.view.library.lesson(lesson).steps.values()
    (sheets, _), (keys, pixels) = read(tmp_path / "handout.pdf"), read(tmp_path / "key.pdf")
    assert keys.pop().startswith("Glossary")
    for step, sheet, key, page in zip(steps, sheets, keys, pixels[:-1], strict=True):
        assert step.title in sheet
        assert step.title in key
        assert step.choices[step.answer - 1] in key
        assert "Takeaway" in key
        assert "Takeaway" not in sheet
        assert (page[len(page) // 4 :, :, :3].std(axis=2) > 20).sum() > 40  # a chart in colour
    assert ("Model: Model B" in keys[-1]) == (lesson == "sticker")
    assert ("Model: Model A" in sheets[-1]) == (lesson == "sticker")
    assert "key.pdf" in room.view.message.text()
    room.open(lesson, 1)
    assert not room.view.message.isVisible()


@pytest.mark.slow
def test_a_handout_prints_and_a_failed_save_says_why(room, tmp_path):
    room.open("lime")
    printer = QPrinter()
    printer.setOutputFileName(str(tmp_path / "printed.pdf"))
    room.view.handouts.print(printer)
    room.settle()
    assert len(pypdfium2.PdfDocument(tmp_path / "printed.pdf")) == 3
    room.view.save_handout(tmp_path / "absent" / "handout.pdf")
    room.settle()
    assert "could not be saved" in room.view.message.text()

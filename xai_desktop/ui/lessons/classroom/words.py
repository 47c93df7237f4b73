"""A teacher's exercise as the lessons' guide and handouts take it."""

import re
from dataclasses import replace

from xai_desktop.errors import XaiError
from xai_desktop.files.classroom.lesson import Exercise
from xai_desktop.lessons import LESSONS, steps_of
from xai_desktop.lessons.steps import Step
from xai_desktop.lessons.texts import LessonText, Library, StepText


def verbatim(text: str) -> str:
    """Prose shows it as it was typed: a joiner parts what would be markup, and lines stay."""
    joined = re.sub(r"(?<=\*)(?=\*)|(?<=\])(?=\()", "\N{WORD JOINER}", text.strip())
    return re.sub(r"\s*\n\s*", "\N{PARAGRAPH SEPARATOR}", joined)


def text_of(step: Exercise, usual_title: str) -> StepText:
    question, move, takeaway = map(verbatim, (step.question, step.move, step.takeaway))
    title, choices = step.title.strip() or usual_title, list(step.choices)
    return StepText(
        title, "", "", question, choices, step.answer or 0, move, {"usual": takeaway}, ""
    )


def exercise_from(library: Library, lesson: str, name: str) -> Exercise:
    """With its own copy of the question, so that every student's numbers mean the same."""
    text = library.lesson(lesson).steps[name]
    return Exercise(
        title=text.title[:200],
        question=text.question,
        choices=tuple(text.choices),
        answer=text.answer,
        built_in=(lesson, name),
    )


def asked_in_words(step: Exercise) -> str:
    """A built-in question without its links and bold type."""
    if step.built_in is None:
        return step.question.strip()
    return re.sub(r"\[([^\[\]]+)\]\([^()\s]*\)", r"\1", step.question).replace("**", "")


def built_in(step: Exercise, library: Library) -> tuple[Step, LessonText]:
    """It imports the lesson's libraries, so use a worker."""
    lesson, name = step.built_in or ("", "")
    steps = {each.name: each for each in steps_of(lesson)} if lesson in LESSONS else {}
    if name not in steps:
        raise XaiError(
            "This version of XAI Desktop lacks the built-in step “{title}”. Update it, or go on to "
            "the next step.",
            title=step.title,
        )
    text = library.lesson(lesson)
    asked = {"question": step.question, "choices": list(step.choices), "answer": step.answer or 0}
    own = replace(text.steps[name], title=step.title, **asked)  # type: ignore[arg-type]
    return steps[name], replace(text, steps={name: own})

"""The pages of a teacher's lesson, for its handout and its key."""

from collections.abc import Iterator

from xai_desktop.files.classroom.lesson import ClassLesson, Exercise
from xai_desktop.lessons import CLASS_SEED
from xai_desktop.lessons.scenes import Scene
from xai_desktop.lessons.texts import Library
from xai_desktop.messages import tr
from xai_desktop.ui.documents.case_input import case_elements
from xai_desktop.ui.documents.markup import markup
from xai_desktop.ui.lessons.classroom.words import built_in, text_of
from xai_desktop.ui.lessons.handout import Moment, Worked, work_out
from xai_desktop.wording import score

_PICTURE_WIDTH = 300


def pages_of(lesson: ClassLesson, library: Library) -> Iterator[list[Worked] | None]:
    pages = []
    for step in lesson.steps:
        if step.case:
            shown = case_elements(step.case, _PICTURE_WIDTH, across=2)
            case = "".join(markup(each, for_qt=True) for each in shown)
            end = Moment(Scene(()), predicted(step))
            start = end if step.shows_prediction else Moment()
            pages.append(Worked(text_of(step, tr("Exercise")), {}, start, end, case=case))
        else:
            pages.append((yield from work_out(*built_in(step, library), CLASS_SEED)))
    yield pages


def predicted(step: Exercise) -> list[tuple[str, str]]:
    if not (step.case and (now := step.case.prediction)):
        return []
    figure = score(now.score, now.units)
    return [(tr("The model predicts"), f"{now.name}, {figure}" if now.classes else figure)]

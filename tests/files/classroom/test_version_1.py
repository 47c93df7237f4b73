"""These files are never written again."""

from pathlib import Path

import pytest

from xai_desktop.files.classroom.archive import read_lesson
from xai_desktop.workspace.classroom.materials import Materials, departure, first_prediction
from xai_desktop.workspace.classroom.tally import count_answers

FOLDER = Path(__file__).parent / "version-1"


def test_a_lesson_opens_whole_and_its_answers_count():
    lesson = read_lesson(FOLDER / "lesson.xailesson", (materials := Materials()).store)
    for step, score in zip(lesson.steps, (0.7843521587, 0.9984781), strict=False):
        now = first_prediction(step.case, materials.pairing(step.material))
        assert (now.score, departure(step.case, now)) == (pytest.approx(score), None)
    tally = count_answers(lesson, [FOLDER / "student.xaianswers"])
    assert [tally.counts(step) for step in lesson.steps] == [[0, 1, 0], [0, 0, 0], [1, 0, 0]]
    assert tally.reasons(lesson.steps[0]) == [(2, "A reason")]

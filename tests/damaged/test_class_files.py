"""A damaged lesson works or gives a message, and damaged answers never count for other guesses."""

from contextlib import closing
from pathlib import Path

import pytest

from tests.damage import check_damaged
from xai_desktop.files.classroom.answers import read_answers
from xai_desktop.files.classroom.archive import read_lesson
from xai_desktop.workspace.classroom.contents import held_by
from xai_desktop.workspace.classroom.materials import Materials, departure, first_prediction

FOLDER = Path(__file__).parents[1] / "files" / "classroom" / "version-1"


@pytest.mark.slow
def test_a_lesson(tmp_path):
    def use(path):
        with closing(Materials()) as materials:
            lesson = read_lesson(path, materials.store)
            assert lesson.edition
            held_by(lesson)
            for step in filter(lambda each: each.case, lesson.steps):
                departure(step.case, first_prediction(step.case, materials.pairing(step.material)))

    check_damaged(tmp_path / "a.xailesson", (FOLDER / "lesson.xailesson").read_bytes(), use)


def test_answers(tmp_path):
    whole = FOLDER / "student.xaianswers"

    def use(path):
        assert read_answers(path) == read_answers(whole)

    check_damaged(tmp_path / "a.xaianswers", whole.read_bytes(), use)

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tests.class_lessons import BUILT_IN, hand_in
from xai_desktop import XaiError
from xai_desktop.files.classroom.answers import answers_json, read_answers
from xai_desktop.workspace.classroom.folders import holds_answers
from xai_desktop.workspace.classroom.sitting import Sitting, keep_answers, resumed, unsaved_answers
from xai_desktop.workspace.classroom.tally import count_answers

A, B = BUILT_IN.steps


def test_only_the_first_guess_counts_and_the_reveal_waits_for_it():
    sitting = Sitting(BUILT_IN, None, Path("a.xailesson"))
    sitting.reveal(A)
    sitting.guess(A, 4)
    assert (sitting.is_revealed(A), sitting.sheet.guesses) == (False, {})
    for choice in (2, 1):
        sitting.guess(A, choice)
    sitting.reveal(A)
    sitting.guess(A, 3)
    assert (sitting.first_guess(A).choice, sitting.chosen(A), sitting.next_step) == (2, 1, 1)


def test_resuming_from_an_older_file_loses_no_later_guess(tmp_path):
    sitting = Sitting(BUILT_IN, None, Path("a.xailesson"))
    sitting.guess(A, 2)
    (path := tmp_path / "mine.xaianswers").write_bytes(answers_json(early := sitting.sheet))
    sitting.guess(B, 3)
    keep_answers(sitting.sheet, True)
    assert resumed(BUILT_IN, path) == (sitting.sheet, False)
    keep_answers(sitting.sheet, False)
    assert (unsaved_answers(BUILT_IN), resumed(BUILT_IN, path)) == ([], (early, True))


def test_each_file_is_counted_once_or_named(tmp_path):
    def file(name):
        return tmp_path / f"{name}.xaianswers"

    one = hand_in(file("1/early"), "Student 1", a=1)
    hand_in(file("1/late"), "Student 1", sheet=one, a=1, b=2)
    hand_in(file("borrowed"), "Student 9", sheet=one, a=1)
    two = hand_in(file("two"), "Student 2", a=2)
    shutil.copy(file("two"), file("two (1)"))
    again = replace(two, id="again", began="2999-01-01T00:00:00+00:00")
    hand_in(file("again"), " student  2", sheet=again, a=1, b=1)
    hand_in(tmp_path / "three.txt", "Student 3", a=2, b=2)
    hand_in(file("other"), "Student 4", replace(BUILT_IN, id="other", title="Other"), a=1)
    hand_in(file("older"), "Student 5", replace(BUILT_IN, steps=(A,)), a=1)
    hand_in(file("beyond"), "Student 6", a=4)
    hand_in(file("edited"), "Student 7", a=2)
    file("edited").write_text(
        file("edited").read_text("utf-8").replace('"choice": 2', '"choice": 1')
    )
    file("cut").write_bytes(file("two").read_bytes()[:90])
    (tmp_path / "notes.docx").write_bytes(b"PK\xff")
    (tmp_path / ".DS_Store").write_bytes(b"")
    tally = count_answers(BUILT_IN, [tmp_path])
    assert (tally.counts(A), tally.counts(B)) == ([1, 2, 0], [0, 2, 0])
    causes = {
        "1/early.xaianswers": "earlier save of “1/late.xaianswers”",
        "again.xaianswers": "had begun before, in “two.xaianswers”",
        "beyond.xaianswers": "another version",
        "borrowed.xaianswers": "another name, “Student 9”",
        "cut.xaianswers": "cut short",
        "edited.xaianswers": "checksum",
        "notes.docx": "not a file of answers",
        "older.xaianswers": "another version",
        "other.xaianswers": "another lesson, “Other”",
        "two (1).xaianswers": "A copy",
    }
    assert [name for name, why in tally.left_out if causes[name] in why.text] == list(causes)
    assert count_answers(BUILT_IN, [tmp_path], namesakes=True).counts(A) == [2, 2, 0]
    assert len(count_answers(BUILT_IN, [tmp_path / "1", file("1/late")]).left_out) == 1
    assert holds_answers(str(tmp_path))


def test_the_table_keeps_a_formula_as_text(tmp_path):
    hand_in(tmp_path / "in" / "a.xaianswers", "=1+1", reason="@sum", a=2)
    count_answers(BUILT_IN, [tmp_path / "in"]).export(tmp_path / "class.csv")
    assert (tmp_path / "class.csv").read_text("utf-8-sig").splitlines()[1:] == [
        "'=1+1,a.xaianswers,1,Which counts most?,Age,no,'@sum",
        "'=1+1,a.xaianswers,2,Which counts most?,,,",
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_editor_may_save_the_answers_again(tmp_path, encoding):
    sheet = hand_in(path := tmp_path / "a.xaianswers", "Élève 1", a=2)
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    assert read_answers(path) == sheet


def test_a_large_file_is_not_read(tmp_path):
    hand_in(path := tmp_path / "a.xaianswers", "Student 1", a=2)
    path.write_bytes(path.read_bytes() + b" " * 1_000_000)
    with pytest.raises(XaiError, match="not a file of answers"):
        read_answers(path)

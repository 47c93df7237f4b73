import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from scipy.special import softmax

from tests.class_lessons import (
    BUILT_IN,
    exercise,
    loan_files,
    pairing_of,
    picture_files,
    program_files,
    rewrite,
)
from tests.onnx_texts import word_network, write_tokenizer
from tests.small_models import save_booster
from tests.small_pictures import speckled
from xai_desktop import XaiError, paths
from xai_desktop.files.classroom.archive import read_lesson, write_lesson
from xai_desktop.files.classroom.lesson import ClassLesson
from xai_desktop.files.models import ConsentNeeded, remember_consent
from xai_desktop.files.models.loading import load
from xai_desktop.files.models.preparation import ImagePreparation, remember_preparation
from xai_desktop.workspace.classroom.contents import held_by, whole_size
from xai_desktop.workspace.classroom.drafts import LessonDraft
from xai_desktop.workspace.classroom.kept import kept_drafts
from xai_desktop.workspace.classroom.materials import Materials, departure, first_prediction
from xai_desktop.workspace.classroom.sitting import Sitting
from xai_desktop.workspace.classroom.teaching import Teaching
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.state import Source


@pytest.fixture
def hand_out(tmp_path, monkeypatch):
    """Saves cases as a lesson, and opens it in a new profile, with the originals gone."""
    opened = []

    def hand_out(pairing, *cases):
        teacher, path = Materials(), tmp_path / "made.xailesson"
        steps = tuple(exercise(pairing, teacher, **case) for case in cases or [{}])
        write_lesson(path, made := ClassLesson(title="Made", steps=steps), teacher.store)
        teacher.close()
        shutil.rmtree(tmp_path / "own", ignore_errors=True)
        monkeypatch.setenv("XAI_DESKTOP_HOME", str(tmp_path / "student"))
        opened.append(student := Materials())
        lesson = read_lesson(path, student.store)
        assert lesson.edition == made.edition
        return lesson, student, path

    yield hand_out
    for each in opened:
        each.close()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XAI_DESKTOP_HOME", str(folder / "home"))
        materials = Materials()
        step = exercise(pairing_of(loan_files(folder / "own")[0]), materials)
        write_lesson(folder / "a", ClassLesson(title="Loans", steps=(step,)), materials.store)
    return (folder / "a").read_bytes()


def scores(step, materials):
    return first_prediction(step.case, materials.pairing(step.material)).scores


def test_a_model_with_its_scaler_and_table_is_stored_once(hand_out, tmp_path):
    files, risk = loan_files(tmp_path / "own")
    lesson, student, path = hand_out(
        pairing_of(files), {"row": 3, "edits": {"debt": 70}}, {"row": 9}
    )
    found = [scores(step, student)[0] for step in lesson.steps]
    assert found == pytest.approx([risk(3, debt=70), risk(9)], abs=1e-12)
    with zipfile.ZipFile(path) as archive:
        assert len(archive.namelist()) == 4
        assert tmp_path.name.encode() not in archive.read("lesson.json")
    assert "all 120 rows, and every column, used or not: debt, age and result" in held_by(lesson)[1]
    assert path.stat().st_size <= whole_size(lesson)


def test_a_network_takes_one_picture_and_the_teachers_preparation(hand_out, tmp_path):
    files = picture_files(tmp_path / "own")
    chosen = ImagePreparation(height=8, width=8, colours="BGR", scale=0.1, labels=("x", "y", "z"))
    remember_preparation(files[0], chosen)
    lesson, student, _ = hand_out(pairing_of(files), {"row": 1})
    (step,) = lesson.steps
    assert len(step.material.data_files) == 1
    means = speckled().mean(axis=(0, 1))[::-1]
    np.testing.assert_allclose(scores(step, student), softmax(0.1 * means), atol=0.02)
    model = student.pairing(step.material).model
    assert model.classes == ("x", "y", "z")
    remember_preparation(model.graph.path, changed := replace(chosen, colours="RGB"))
    again = student.prepared_anew(step.material).model
    assert (again.preparation, again.graph) == (changed, model.graph)


@pytest.mark.slow
def test_a_row_with_an_endless_value(hand_out, tmp_path):
    table = loan_files(tmp_path / "own")[0][2]
    rows = pd.read_csv(table).astype({"age": float})
    rows.loc[3, "age"] = np.inf
    rows.to_csv(table, index=False)
    inputs = rows[["debt", "age"]]
    own = LGBMClassifier(n_estimators=3, verbose=-1).fit(inputs, rows["result"] == "bad")
    save_booster(own, model := table.with_name("booster.txt"))
    lesson, student, _ = hand_out(pairing_of([model, table]), {"row": 3})
    assert scores(lesson.steps[0], student) == pytest.approx(own.predict_proba(inputs)[3])


def test_a_file_that_has_changed_since_it_was_opened_is_not_packed(tmp_path):
    files, _ = loan_files(tmp_path / "own")
    pairing = pairing_of(files)
    files[2].write_text(files[2].read_text("utf-8").replace("bad", "good", 1))
    with pytest.raises(XaiError, match="csv” has changed"):
        exercise(pairing, Materials())


def test_another_prediction_than_the_teachers_is_told(saved, tmp_path):
    (path := tmp_path / "a.xailesson").write_bytes(saved)
    (step,) = read_lesson(path, (materials := Materials()).store).steps
    pairing = materials.pairing(step.material)
    assert departure(step.case, first_prediction(step.case, pairing)) is None
    moved = first_prediction(replace(step.case, edits={"age": 20}), pairing)
    assert "The prediction is now" in departure(step.case, moved).text


@pytest.mark.slow
def test_a_program_runs_only_with_consent_to_all_its_files(hand_out, tmp_path):
    (program,) = program_files(tmp_path / "own")
    shutil.copy(program, known := tmp_path / "known.py")
    pairing = pairing_of([program], trust=True)
    lesson, student, _ = hand_out(pairing, {"edits": {"text": "a good day"}})
    pairing.model.close()
    remember_consent(known)  # the same program, without the lesson's module
    (step,) = lesson.steps
    assert step.material.runs_code
    with pytest.raises(ConsentNeeded) as needed:
        student.pairing(replace(step.material, runs_code=False))
    assert not (paths.user_folder() / "has-run").exists()
    remember_consent(needed.value)
    assert scores(step, student) == pytest.approx((0.45, 0.55))


@pytest.mark.slow
def test_a_program_that_loads_as_its_lesson_closes_is_ended(hand_out, tmp_path, monkeypatch):
    pairing = pairing_of(program_files(tmp_path / "own"), trust=True)
    lesson, student, _ = hand_out(pairing, {"edits": {"text": "a good day"}})
    pairing.model.close()

    def load_then_close(*given):
        model = load(*given)
        student.close()
        return model

    monkeypatch.setattr("xai_desktop.workspace.classroom.materials.load", load_then_close)
    with pytest.raises(XaiError, match="has been closed"):
        student.pairing(lesson.steps[0].material, trust=True).model.scores(["good"])


def test_a_draft_that_could_not_be_kept_is_not_hidden_by_another_write(workspace):
    teaching = Teaching(workspace)
    teaching.begin_draft(tuple)
    teaching.jobs.finish(60)
    (in_the_way := paths.user_folder() / "lesson-drafts").write_text("")
    teaching.draft.change(title="First")
    workspace.disk.flush()
    teaching.sitting = Sitting(BUILT_IN, Materials())
    teaching.close_sitting()
    workspace.disk.flush()
    assert not teaching.is_kept
    in_the_way.unlink()
    teaching.draft.change(title="Second")
    workspace.disk.flush()
    assert teaching.is_kept


def test_a_damaged_draft_says_so_each_time():
    (folder := paths.user_folder() / "lesson-drafts" / "kept").mkdir(parents=True)
    (folder / "lesson.json").write_text('{"title": "Cut short"}')
    with pytest.raises(XaiError, match="damaged") as first:
        LessonDraft("kept")
    with pytest.raises(XaiError) as second:  # while the first error still holds its draft
        LessonDraft("kept")
    assert str(second.value) == str(first.value)


@pytest.mark.slow
def test_a_stand_in_is_trained_again_from_its_data(hand_out, tmp_path):
    table = loan_files(tmp_path / "own")[0][2]
    pairing = advance(Pieces(Source(data=str(table), outcome="result")))[1]
    own = pairing.model.scores(pairing.instance(7))[0]
    lesson, student, _ = hand_out(pairing, {"row": 7})
    assert scores(lesson.steps[0], student) == pytest.approx(own)


@pytest.mark.slow
def test_a_hugging_face_folder_comes_without_the_trainers_files(hand_out, tmp_path):
    torch, transformers = (pytest.importorskip(name) for name in ("torch", "transformers"))
    (folder := tmp_path / "own" / "tiny").mkdir(parents=True)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good", "day"]
    tokenizer = transformers.BertTokenizer(vocab={word: at for at, word in enumerate(words)})
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.BertConfig(
        vocab_size=7, intermediate_size=8, initializer_range=1.0, **sizes
    )
    network = transformers.BertForSequenceClassification(config).eval()
    for part in (tokenizer, network):
        part.save_pretrained(folder)
    (folder / "train.csv").write_text("private")
    with torch.no_grad():
        own = network(**tokenizer("good day", return_tensors="pt")).logits.softmax(1)[0].tolist()
    lesson, student, _ = hand_out(pairing_of([folder]), {"edits": {"text": "good day"}})
    (step,) = lesson.steps
    assert scores(step, student) == pytest.approx(own, abs=1e-5)
    assert "tiny/train.csv" not in [each.name for each in step.material.model_files]


@pytest.mark.slow
def test_an_onnx_export_comes_with_the_tokenizer_above_it(hand_out, tmp_path):
    (folder := tmp_path / "own" / "onnx").mkdir(parents=True)
    write_tokenizer(folder.parent)
    pairing = pairing_of([word_network(folder / "model.onnx")])
    own = pairing.model.scores(["not good"])[0]
    lesson, student, _ = hand_out(pairing, {"edits": {"text": "not good"}})
    assert scores(lesson.steps[0], student) == pytest.approx(own)


def _material(members):
    return members["lesson.json"]["steps"][0]["material"]


def _file(members):
    return _material(members)["data_files"][0]


def _flipped(members):
    name = f"files/{_file(members)['sha256']}"
    members[name] = members[name][::-1]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        *(
            (lambda members, name=name: _file(members).update(name=name), "cannot hold a file")
            for name in ("../loans.csv", "/loans.csv", "C:\\loans.csv", "a/./b", "NUL.csv")
        ),
        (lambda members: members.update({"../stray": b""}), "“../stray”, which no step uses"),
        (lambda members: _material(members)["origin"]["data"].update(path="/a.csv"), "origin"),
        (lambda members: _material(members)["origin"]["model"].update(path="hf:a/b"), "origin"),
        (lambda members: _file(members).update(size=2 * 10**9), "at most 10,000 files and 1 GB"),
        (lambda members: _file(members).update(size=1), "does not hold the files"),
        (lambda members: members.pop(f"files/{_file(members)['sha256']}"), "does not hold"),
        (lambda members: _material(members).update(image_preparation={"crop": np.inf}), "wrong"),
        (_flipped, "checksum"),
        (lambda members: members["lesson.json"].update(version=2), "Update it"),
        (lambda members: members["lesson.json"].update(steps=[]), "not a finished lesson"),
        (lambda members: members["lesson.json"]["steps"][0].update(answer=4), "answer"),
    ],
)
def test_a_bad_lesson_is_refused_with_its_cause(saved, tmp_path, change, said):
    (path := tmp_path / "bad.xailesson").write_bytes(saved)
    rewrite(path, change)
    with pytest.raises(XaiError, match=said):
        read_lesson(path, Materials().store)


def test_an_unsaved_draft_is_kept_with_its_files_until_it_is_saved(saved, tmp_path):
    (path := tmp_path / "a.xailesson").write_bytes(saved)
    lesson = read_lesson(path, (materials := Materials()).store)
    draft = LessonDraft.of(lesson, materials.store, path, None)
    materials.close()
    draft.edit(lesson.steps[0].id, takeaway="New words", answer=2)
    assert draft.lesson.edition == lesson.edition
    draft.edit(lesson.steps[0].id, choices=("Age", "Debt"))
    assert draft.lesson.edition != lesson.edition
    draft.undo()
    draft.keep()
    assert kept_drafts() == []  # its window has it
    draft.close()
    ((name, title),) = kept_drafts()
    again = LessonDraft(name)
    assert (title, again.lesson.steps[0].takeaway) == ("Loans", "New words")
    write_lesson(path, again.lesson, again.materials.store)
    again.saved = again.lesson
    again.close()
    assert list((paths.user_folder() / "lesson-drafts").iterdir()) == []

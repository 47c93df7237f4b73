"""A teacher's files, lessons made of them, and students' answers."""

import json
import pickle
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from tests.onnx_networks import colour_network
from tests.small_pictures import speckled
from xai_desktop.files.classroom.answers import AnswerSheet, FirstGuess, answers_json
from xai_desktop.files.classroom.lesson import ClassLesson, Exercise
from xai_desktop.workspace.classroom.packing import exercise_of
from xai_desktop.workspace.document import Document, PairingState
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.state import CaseState

WORDS = {"question": "Which counts most?", "choices": ("Debt", "Age", "Neither"), "answer": 1}
BUILT_IN = ClassLesson(
    id="lesson",
    title="Two questions",
    steps=tuple(Exercise(id=name, built_in=("lime", "local"), **WORDS) for name in "ab"),
)


def loan_files(folder):
    """A model, its scaler and its table; and the library's own chance of “bad” for a row."""
    folder.mkdir(exist_ok=True)
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"debt": random.integers(0, 101, 120), "age": random.integers(18, 80, 120)}
    )
    result = np.where(table["debt"] + random.normal(0, 15, 120) > 55, "bad", "good")
    scaler = StandardScaler().fit(table)
    model = LogisticRegression().fit(scaler.transform(table), result)
    (folder / "model.pkl").write_bytes(pickle.dumps(model))
    (folder / "scaler.pkl").write_bytes(pickle.dumps(scaler))
    table.assign(result=result).to_csv(folder / "loans.csv", index=False)

    def risk(row, **edits):
        return model.predict_proba(scaler.transform(table.iloc[[row]].assign(**edits)))[0, 0]

    return [folder / name for name in ("model.pkl", "scaler.pkl", "loans.csv")], risk


def picture_files(folder):
    (pictures := folder / "pictures").mkdir(parents=True)
    (folder / "labels.txt").write_text("red\ngreen\nblue\n")
    settings = {"size": 8, "do_normalize": False, "do_rescale": True, "rescale_factor": 0.5}
    (folder / "preprocessor_config.json").write_text(json.dumps(settings))
    for name, picture in (("a", speckled()[..., ::-1]), ("b", speckled())):
        Image.fromarray(picture).save(pictures / f"{name}.png")
    return [colour_network(folder / "colours.onnx"), pictures]


def program_files(folder):
    """A text model with a module of its own. Running it leaves a mark in the user's folder."""
    folder.mkdir(exist_ok=True)
    (folder / "liked.py").write_text("WORDS = ('good', 'warm')\n")
    (folder / "mood.py").write_text(
        "import os, pathlib, liked\n"
        "pathlib.Path(os.environ['XAI_DESKTOP_HOME'], 'has-run').touch()\n"
        "KIND, CLASSES = 'text', ['cold', 'friendly']\n"
        "def predict(texts):\n"
        "    found = [0.2 + 0.35 * sum(w in t.split() for w in liked.WORDS) for t in texts]\n"
        "    return [[1 - each, each] for each in found]\n"
    )
    return [folder / "mood.py"]


def pairing_of(files, trust=False):
    return advance(Pieces().with_files([str(each) for each in files]), trust)[1]


def exercise(pairing, materials, **case):
    document = Document((PairingState(pairing, CaseState(**case)),))
    return replace(exercise_of(pairing, document, materials), **WORDS)


def hand_in(path, name, lesson=BUILT_IN, reason="", sheet=None, **choices):
    about = {"lesson": lesson.id, "edition": lesson.edition, "lesson_title": lesson.title}
    guesses = {step: FirstGuess(choice, reason) for step, choice in choices.items()}
    sheet = replace(sheet or AnswerSheet(**about), name=name, guesses=guesses)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(answers_json(sheet))
    return sheet


def rewrite(path, change):
    """`change` gets a lesson file's members, with lesson.json parsed."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["lesson.json"] = json.loads(members["lesson.json"])
    change(members)
    members["lesson.json"] = json.dumps(members["lesson.json"])
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)

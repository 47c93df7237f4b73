"""The small files that the monkey has to open, and the choice among them in a file dialog."""

import re
import shutil
from contextlib import closing
from dataclasses import replace

import pandas as pd
import pytest
from PIL import Image

from tests import class_lessons, prepared_work, saved_work
from tests.lending import bank
from tests.lending.package.lender import NAMED, HeadOffice, tidy
from tests.small_pictures import speckled
from xai_desktop.catalogue import in_english
from xai_desktop.files.classroom.archive import write_lesson
from xai_desktop.lending.signing import make_key
from xai_desktop.workspace.classroom.materials import Materials

POLICY = NAMED.format(1).replace("cutoff", "refer_from = 0.3\nbackground = 20\ncutoff")
_SAVED_NAMES = 4  # of each type, so that the folder stays small


class Shelf:
    """Each attribute is a list of files to open together."""

    def __init__(self, folder):
        self.folder, self.saves = folder, _made(folder / "saves")
        # Head office is another computer, so its keys are unknown here.
        with pytest.MonkeyPatch.context() as patch, in_english():
            patch.setenv("XAI_DESKTOP_HOME", str(folder / "elsewhere"))
            # Saved results stand as they are, so they must not rest on a default of Python's.
            patch.setitem(saved_work.QUICK["shap"], "background", 20)
            self._write_tables(_made(folder / "people"))
            self._write_lenders(_made(folder / "office"))
            self._write_others()
            self._write_lesson(_made(folder / "class"))
        shutil.rmtree(folder / "elsewhere", ignore_errors=True)
        self._sets = [each for each in vars(self).values() if isinstance(each, list)]
        self._files = sorted(folder.rglob("*.*"))
        self._folders = [self.people[0].parent, self.pictures[1], self.answers[0], self.saves]

    def any_set(self, random):
        """Packages have errands of their own: under one, little else can be done."""
        saved = ([each] for each in sorted(self.saves.glob("[!.]*.xai")))
        sets = [*self._sets, *([each] for each in self.people), *saved]
        return random.choice([each for each in sets if each[0].suffix != ".xaipack"])

    def any_file(self, random, offered):
        """Mostly one that the dialog's filter shows."""
        files = [*self._files, *sorted(self.saves.glob("[!.]*.*"))]
        suffixes = re.findall(r"\*(\.\w+)", offered)
        fitting = [each for each in files if each.suffix in suffixes]
        return random.choice(fitting if fitting and random.random() < 0.9 else files)

    def any_folder(self, random):
        return random.choice(self._folders)

    def new_file(self, random, suffix):
        return self.saves / f"out-{random.randrange(_SAVED_NAMES)}.{suffix}"

    def _write_tables(self, folder):
        source = saved_work.write_files(folder)
        model, table = folder / "model.skops", pd.read_csv(source.data)
        self.people = [model, folder / "people.csv"]
        saved_work.write_case(folder / "case.xai", source)
        self.case = [folder / "case.xai"]
        saved_work.write_model(folder / "weak.skops", table, strength=1e-4)
        table.assign(debt=table["debt"] + 10).to_csv(folder / "later.csv", index=False)
        table.rename(columns={"debt": "Debts"}).to_csv(folder / "renamed.csv", index=False)
        self.rival, self.later = [folder / "weak.skops"], [folder / "later.csv"]
        self.renamed = [model, folder / "renamed.csv"]

        gone = saved_work.write_files(_made(folder / "gone"))
        saved_work.write_case(folder / "orphan.xai", gone)
        shutil.rmtree(folder / "gone")
        self.orphan = [folder / "orphan.xai"]

    def _write_lenders(self, folder):
        office = HeadOffice(folder, policy=POLICY)
        office.using(tidy(office.table))
        self.lender = [folder / "model.pkl", office.data]
        self.package = [office.put("loans.xaipack", office.signed())]
        self.key, self.fingerprint = folder / "office.key", office.key.fingerprint
        office.key = make_key(folder / "other.key", "<b>Head</b> office")
        self.strangers = [office.put("other.xaipack", office.signed())]
        bank.customers().tail(12).to_csv(folder / "day.csv", index=False)
        self.day = [folder / "day.csv"]

    def _write_others(self):
        folder = self.folder
        prepared_work.write_files(_made(folder / "raw"))
        self.raw = [folder / "raw" / each for each in ("model.pkl", "scaler.pkl", "loans.csv")]
        self.pictures = class_lessons.picture_files(folder / "colours")
        Image.fromarray(speckled()).save(folder / "photo.png")
        (folder / "note.txt").write_text("Not <b>bad</b>, and the staff were kind.", "utf-8")
        (folder / "cut.xai").write_bytes(b"PK\x03\x04 and no more")
        self.photo, self.note = [folder / "photo.png"], [folder / "note.txt"]
        self.cut = [folder / "cut.xai"]

    def _write_lesson(self, folder):
        pairing, built_in = class_lessons.pairing_of(self.people), class_lessons.BUILT_IN
        with closing(Materials()) as materials:
            own = class_lessons.exercise(pairing, materials, row=3)
            lesson = replace(built_in, steps=(own, built_in.steps[0]))
            write_lesson(folder / "debt.xailesson", lesson, materials.store)
        for choice, name in enumerate(("Student 1", "<b>Student</b> 2"), 1):
            guesses = {step.id: choice for step in lesson.steps}
            path = folder / "answers" / f"{choice}.xaianswers"
            class_lessons.hand_in(path, name, lesson, "=1+1", **guesses)
        self.lesson, self.answers = [folder / "debt.xailesson"], [folder / "answers"]


def _made(folder):
    folder.mkdir()
    return folder

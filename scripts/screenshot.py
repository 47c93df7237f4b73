"""Write the pictures in docs/images from the real window."""

import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import LabelEncoder

from xai_desktop.examples import load_example
from xai_desktop.lending.signing import make_key
from xai_desktop.ui.app import application, hosting, launch
from xai_desktop.ui.theme import Mode, theme
from xai_desktop.ui.window import Window
from xai_desktop.workspace.commands import ChooseRow, SetCase
from xai_desktop.workspace.packaging import package_bytes
from xai_desktop.workspace.state import Source

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
ROW, EDITS = 24, {"Debt-to-income ratio": 0.62}


def pause(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_until(window: Window, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 300
    while not condition():
        if window.opening.message.text() or time.monotonic() > deadline:
            raise SystemExit(window.opening.message.text() or "The window did not finish.")
        pause(50)


def open_example(window: Window, name: str) -> None:
    window.workspace.opener.open_source(Source(example=name))
    wait_until(
        window, lambda: not window.workspace.opener.status and window.workspace.scoring.scored
    )


def save(window: Window, tab: str, name: str, mode: Mode = "light") -> None:
    wait_until(window, lambda: not window.view(tab).status().busy)
    theme().set_mode(mode)
    pause(600)
    window.grab().save(str(IMAGES / f"{name}-{mode}.png"))


def open_bare_model(window: Window, folder: Path) -> None:
    """A forest saved as people do: without the steps that made its inputs."""
    example = load_example("loans")
    rows, outcome = example.rows[example.model.feature_names_in_], example.rows[example.outcome]
    homes = np.array(["Rented", "Mortgaged", "Owned"])
    rows["Home"] = homes[np.digitize(rows["Age"], [32, 52])]
    rows.loc[::11, "Months employed"] = np.nan
    inputs = rows.fillna(rows.median(numeric_only=True))
    inputs["Home"] = LabelEncoder().fit_transform(rows["Home"])
    inputs["Monthly income"] = np.log(rows["Monthly income"])
    forest = RandomForestClassifier(40, max_depth=5, random_state=0).fit(inputs, outcome)
    joblib.dump(forest, folder / "forest.pkl")
    rows.join(outcome).to_csv(folder / "applicants.csv", index=False)
    workspace, before = window.workspace, window.workspace.pairing
    window.opening.open_files([str(folder)])
    # The folder is sorted out on a worker, before the opener has a status.
    wait_until(window, lambda: workspace.pairing is not before and workspace.scoring.scored)


def show_preparation(window: Window) -> None:
    window.prepare()
    page = window.view("preparation").page
    names = page.drafting.draft.preparation.names
    income = {"column": None, "formula": "log([Monthly income])"}
    page.drafting.edit(lambda draft: draft.with_line(names.index("Monthly income"), **income))
    page.inputs.select([names.index("Home")])
    save(window, "preparation", "preparation")
    page.leave.click()


def show_officer_mode(window: Window, folder: Path) -> None:
    open_example(window, "loans")
    lending = window.workspace.lending
    lending.decide(None)
    wait_until(window, lambda: lending.decider)
    applicant = replace(lending.applicants.find("A-00015"), name="Customer 15")
    key = make_key(folder / "office.key", "Example Lender")
    (path := folder / "loans.xaipack").write_bytes(
        package_bytes(lending.pairing, lending.decider, key)
    )
    window.opening.open_files([str(path)])
    wait_until(window, lambda: lending.package)
    lending.decide(applicant)
    save(window, "customer", "officer")


def main() -> None:
    application()
    window = Window()
    window.setWindowState(Qt.WindowState.WindowNoState)
    window.resize(1366, 768)
    with hosting(window):
        launch(window, [], "loans")
        workspace = window.workspace
        wait_until(
            window, lambda: workspace.scoring.scored and not window.workspace.kernels.compiling
        )
        workspace.apply(ChooseRow(ROW))
        for name, value in EDITS.items():
            workspace.apply(SetCase(workspace.state.with_edit(name, value, None)))
        save(window, "explain", "explain", "dark")
        save(window, "explain", "explain")
        window.show_view("validate", "quality")
        save(window, "validate", "validate")
        window.show_view("compare", "data")
        window.view("compare").choose({"split": "Age > 45"})
        save(window, "compare", "compare")
        window.show_view("explain")
        for example, name in (("reviews", "text"), ("sticker", "image")):
            open_example(window, example)
            wait_until(window, lambda: not window.view("explain").status().busy)
            window.start()  # a busy machine makes a model seem slow, and then it waits
            window.view("explain").case_pane.editor.choose_method("shap")
            save(window, "explain", name)
        with tempfile.TemporaryDirectory() as folder:
            open_bare_model(window, Path(folder))
            show_preparation(window)
        window.show_view("lessons")
        lessons = window.view("lessons")
        lessons.open_lesson("lime", 1)
        wait_until(window, lambda: lessons.page and lessons.page.scene)
        save(window, "lessons", "lesson")
        with tempfile.TemporaryDirectory() as folder:
            show_officer_mode(window, Path(folder))
        window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["XAI_DESKTOP_HOME"] = home
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        main()

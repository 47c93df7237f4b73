"""A project with a report: python -m tests.reported_work FOLDER"""

import pickle
import sys
from pathlib import Path

from sklearn.linear_model import LogisticRegression

from tests.ui.driver import people
from xai_desktop.engine.choices import Choices
from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.engine.selection import Grouping
from xai_desktop.workspace.commands import Choose, Select, SetDecision, SetOptions, SetOutline
from xai_desktop.workspace.report import CasePin, Outline, OverviewPin, Remark, Request
from xai_desktop.workspace.state import CaseState
from xai_desktop.workspace.workspace import Workspace

VERSION_4 = Path(__file__).parent / "files" / "saved" / "version-4"
QUICK = {"shap": {"background": 20}, "lime": {"samples": 256}, "anchor": {"budget": 2000}}
NOTE = "=1+1 <b>x</b> & {{7*7}}"


def outline(first, second):
    """By the tokens of its two models."""
    return Outline(
        title="Review <i>7</i>",
        entries=(
            Remark("Quality", is_heading=True),
            Remark(NOTE),
            Request("metrics", first, Choices(rows="age > 30")),
            Request("swaps", first, Choices(other_model=second)),
            OverviewPin("group-figures", second, grouping=Grouping("home", text="debt > 40")),
            CasePin(first, CaseState(row=5, edits={"debt": 77}), QUICK | {"shap": {"seed": 3}}),
        ),
    )


def write(folder):
    folder, table, workspace = Path(folder).absolute(), people(150), Workspace()
    folder.mkdir(exist_ok=True)
    table.to_csv(folder / "june.csv", index=False)
    for name, inputs in (("model.pkl", ["debt", "age"]), ("weak.pkl", ["age"])):
        model = LogisticRegression().fit(table[inputs], table["result"])
        (folder / name).write_bytes(pickle.dumps(model))
    for files in (["model.pkl", "june.csv"], ["weak.pkl"]):
        workspace.opener.open_files([str(folder / name) for name in files], add=True)
        workspace.wait(lambda: not workspace.opener.jobs.busy)
    for command in (
        *(SetOptions(*each) for each in QUICK.items()),
        Select(workspace.pairings[0]),
        Choose(Choices(by="home", trends=(("debt", "rising"),))),
        SetDecision(DecisionSettings(event="bad", cutoff=0.3)),
        SetOutline(outline(*(state.token for state in workspace.document.states))),
    ):
        workspace.apply(command)
    workspace.wait(lambda: not workspace.explaining.busy)
    workspace.saver.save_to(folder / "project.xai")
    workspace.wait(lambda: workspace.saver.path)
    workspace.close()
    workspace.scheduler.release(5)


if __name__ == "__main__":
    write(sys.argv[1])

import pytest

from xai_desktop.workspace.commands import SetOptions
from xai_desktop.workspace.workspace import Workspace

QUICK = {"shap": {"background": 20}, "lime": {"samples": 256}, "anchor": {"budget": 2000}}


@pytest.fixture
def new_workspace():
    """Gives workspaces with small budgets, whose failures to open or save are in `errors`."""
    made = []

    def new_workspace():
        made.append(workspace := Workspace())
        workspace.errors = []
        for part in (workspace.opener, workspace.saver):
            part.failed.connect(workspace.errors.append)
        for method, options in QUICK.items():
            workspace.apply(SetOptions(method, options))
        return workspace

    yield new_workspace
    for workspace in made:
        workspace.close()
        workspace.scheduler.release(5)


@pytest.fixture
def workspace(new_workspace):
    return new_workspace()

"""What the method panes ask of a workspace, in the Explain tab and in a teacher's exercise."""

from xai_desktop.messages import tr
from xai_desktop.ui.methods.anchor import AnchorPane
from xai_desktop.ui.methods.card import MethodCard
from xai_desktop.ui.methods.counterfactual import CounterfactualPane
from xai_desktop.ui.methods.shap import ShapPane
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.changing import TakeOption
from xai_desktop.workspace.commands import HoldRule, SetTarget
from xai_desktop.workspace.explaining import Explaining


def connect_controls(pane: MethodCard, workspace: BaseWorkspace, explaining: Explaining) -> None:
    """Those that a pane has beyond its settings."""
    if isinstance(pane, ShapPane):
        pane.target_changed.connect(lambda target: workspace.apply(SetTarget(target)))
    elif isinstance(pane, AnchorPane):
        pane.edit_rule_requested.connect(lambda: hold_found_rule(workspace, explaining))
        pane.search_requested.connect(lambda: workspace.apply(HoldRule(None)))
    elif isinstance(pane, CounterfactualPane):
        pane.option_taken.connect(lambda option: workspace.apply(TakeOption(option)))


def hold_found_rule(workspace: BaseWorkspace, explaining: Explaining) -> None:
    """A rule that is built by hand begins as the one that the search has found."""
    found = explaining.newest.get("anchor")
    if workspace.state.held is None:
        workspace.apply(HoldRule(found.conditions if found else ()))


def why_no_prediction(explaining: Explaining) -> str:
    return tr("Nothing to explain yet") if explaining.blank else tr("Stopped")

"""Whatever the window shows as current must be what a fresh computation gives for the case."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from xai_desktop.engine.shapley.background import affordable_background
from xai_desktop.engine.steps import finish, last
from xai_desktop.errors import XaiError
from xai_desktop.messages import tr
from xai_desktop.wording import cell_key


def check_at_once(window):
    """Holds at every moment, with work under way too. Gives the number of results looked at."""
    workspace, view = window.workspace, window.built("explain")
    if not (view and workspace.pairing):
        return 0
    current = {name: pane.result for name, pane in view.panes.items() if not pane.stale}
    current = {name: result for name, result in current.items() if result}
    if not (current or view.header.prediction):
        return 0
    case = workspace.pairing.case(workspace.state)
    scores = _own_scores(workspace.pairing, workspace.state, case)
    if shown := view.header.prediction:
        np.testing.assert_allclose(shown.scores, scores, atol=1e-6)
    for name, result in current.items():
        output = 0 if result.target is None else case.model.class_index(result.target)
        parts = [each.part for each in result.clauses] if name == "anchor" else result.parts
        for part in parts:
            own = case.parts[part.index]
            assert (part.name, repr(part.value)) == (own.name, repr(own.value)) or (
                len(part.columns) > 1 or workspace.state.groups
            )
        if name == "anchor":
            assert output == _decided(workspace, case, scores)
            assert all(case.neighborhood.holds(each.condition) for each in result.clauses)
        elif getattr(result, "versus", None) is not None:
            if result.units == "probability":
                gap = scores[output] - scores[case.model.class_index(result.versus)]
                np.testing.assert_allclose(result.prediction, gap, atol=1e-5)
        elif result.units in ("probability", "value"):
            np.testing.assert_allclose(result.prediction, scores[output], atol=1e-5)
        elif getattr(result, "sigmoid", False):
            np.testing.assert_allclose(expit(result.prediction), scores[output], atol=1e-5)
    return len(current) + bool(view.header.prediction)


def check_settled(window):
    """Once all is done: nothing is left faded, and the weights are those of today's settings."""
    workspace, view = window.workspace, window.built("explain")
    if not (view and workspace.pairing and view.explaining.status().text.startswith(tr("Done"))):
        return 0
    assert view.header.prediction
    for name, pane in view.panes.items():
        assert pane.message.text() or (pane.result and pane.result.done and not pane.stale), name
    case, compared = workspace.pairing.case(workspace.state), 0
    for name in ("shap", "lime"):
        pane = view.panes[name]
        steps = partial(_as_set, workspace.pairing, case, name, view.explaining.options(name))
        shown = pane.result
        stopped = shown and any(notice.code == "stopped" for notice in shown.notices)
        if pane.stale:  # under a message, which must be what these settings lead to
            with pytest.raises(XaiError, match=re.escape(pane.message.text())):
                last(steps())
        elif shown and not stopped and shown.predictor == case.neighborhood.predictor:
            fresh = last(steps())
            assert shown.target == fresh.target
            np.testing.assert_allclose(_weights(shown), _weights(fresh), atol=1e-5, err_msg=name)
            compared += 1
    return compared


def _as_set(pairing, case, name, options):
    classes, versus = case.predict().classes or (), options.pop("versus", None)
    if pairing.standing_event is not None and (len(classes) == 2 or "target" not in options):
        options["target"] = classes[pairing.event]
    if classes[2:] and versus in classes and versus != classes[case.output(options.get("target"))]:
        options["versus"] = versus
    if name == "lime" and case.model.network and case.model.raw_units == "log-odds":
        options.setdefault("units", "log-odds")
    if name == "shap" and (group := finish(pairing.comparison_steps())):
        options["comparison"] = group
    if name == "shap" and options.get("background") is None:
        options["background"] = affordable_background(case.neighborhood, **options)
    return getattr(case, name)(**options)


def check_decision(window):
    """The score on the Customer tab is the model's, for the applicant beside it."""
    view = window.built("customer")
    if not (view and view.lending.work and view.lending.pairing) or view.lending.is_record:
        return 0
    work, pairing = view.lending.work, view.lending.pairing
    scores = pairing.explainer.case(_row(pairing, work.applicant.inputs)).predict().scores
    adverse = [str(each) for each in pairing.model.classes].index(str(work.policy.adverse_class))
    np.testing.assert_allclose(work.decision.score, scores[adverse], atol=1e-6)
    return 1


def _decided(workspace, case, scores):
    labels, decision = [cell_key(label) for label in case.model.classes or ()], workspace.decision
    if decision.cutoff is None or decision.event not in labels:
        return np.argmax(scores)
    event = labels.index(decision.event)
    others = np.where(np.arange(len(scores)) == event, -np.inf, scores)
    return event if scores[event] >= decision.cutoff else np.argmax(others)


def _own_scores(pairing, state, case):
    if pairing.kind == "table":  # from the data and the edits, past the window's own case
        case = pairing.explainer.case(_row(pairing, pairing.values(state.row) | dict(state.edits)))
    return case.predict().scores


def _row(pairing, values):
    return pd.Series({each.key: values[each.name] for each in pairing.columns}, dtype=object)


def _weights(result):
    return [part.weight for part in sorted(result.parts, key=lambda part: part.index)]

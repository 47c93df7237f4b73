"""`xai-desktop compare`."""

from argparse import Namespace
from dataclasses import replace
from typing import Any, TextIO

from xai_desktop.cli.exhibits import answer, check_outputs, set_decision
from xai_desktop.cli.sources import add_other_data, add_other_model, open_workspace
from xai_desktop.engine.choices import Choices
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase
from xai_desktop.workspace.commands import ChooseRow


def run(arguments: Namespace, out: TextIO) -> int:
    if (arguments.row is None) != (arguments.other_row is None) and not arguments.other_model:
        raise XaiError("--row and --other-row go together.")
    if (arguments.other_with or arguments.other_preparation) and not arguments.other_model:
        raise XaiError("--other-with and --other-preparation belong to an --other-model.")
    others = arguments.other_model, arguments.other_data, arguments.other_preparation
    check_outputs(arguments, *others, *arguments.other_with)
    choices = Choices(rows=arguments.where, weights=arguments.weights, row=arguments.row or 0)
    keys: dict[str, Any] = {"shift": ..., "parts": ...}
    with open_workspace(arguments) as (workspace, pairing):
        for row in filter(None, (arguments.row, arguments.other_row)):
            workspace.apply(ChooseRow(row))  # which refuses one that does not exist
        if arguments.other_model:
            topic, title = "models", Phrase("Comparison of two models")
            choices = replace(choices, other_model=add_other_model(workspace, pairing, arguments))
            keys = {"auc_difference": None, "swaps": None}
        elif arguments.other_row is not None:
            topic, title = "rows", Phrase("Comparison of two rows")
            choices = replace(choices, other_row=arguments.other_row)
        else:
            topic, title = "data", Phrase("Comparison of two data sets")
            token = add_other_data(workspace, pairing, arguments) if arguments.other_data else ""
            choices = replace(choices, other_data=token, split=arguments.split)
            keys |= {"psi": ... if pairing.by_columns else None, "parts": None}
        set_decision(workspace, pairing, arguments)
        return answer(
            workspace, arguments, out, title=title, topics=[topic], choices=choices, keys=keys
        )

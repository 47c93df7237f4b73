"""`xai-desktop validate`."""

from argparse import Namespace
from typing import Any, TextIO

from xai_desktop.cli.exhibits import answer, check_outputs, set_decision
from xai_desktop.cli.sources import open_workspace
from xai_desktop.engine.choices import Choices
from xai_desktop.messages import Phrase
from xai_desktop.workspace.exhibits.topics import TOPICS


def run(arguments: Namespace, out: TextIO) -> int:
    check_outputs(arguments)
    keys: dict[str, Any] = {"metrics": ..., "weak_segments": []}
    if arguments.by:
        keys["groups"] = ...
    with open_workspace(arguments) as (workspace, pairing):
        set_decision(workspace, pairing, arguments)
        return answer(
            workspace,
            arguments,
            out,
            title=Phrase("Validation of {model}", model=workspace.models[0].name),
            topics=[topic.name for topic in TOPICS if topic.tab == "validate"],
            choices=Choices(rows=arguments.where, weights=arguments.weights, by=arguments.by),
            keys=keys,
        )

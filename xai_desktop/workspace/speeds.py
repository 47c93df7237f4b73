"""A black box keeps the cost that it was first timed at, so that its budgets never flip."""

import hashlib
import json
from contextlib import suppress
from math import isfinite
from pathlib import Path

from xai_desktop import paths
from xai_desktop.engine.batches import Cost
from xai_desktop.engine.case import Case
from xai_desktop.engine.speed import ModelSpeed, measure
from xai_desktop.errors import XaiError
from xai_desktop.workspace.disk import write_file
from xai_desktop.workspace.pairing import Pairing


def speed_of(pairing: Pairing, case: Case) -> ModelSpeed:
    """A damaged or read-only user folder costs the memory, and nothing else."""
    path = kept = None
    with suppress(OSError, ValueError, TypeError):
        if (path := _file(pairing, case)) and not pairing.base.retimings:
            cost = Cost(**json.loads(path.read_bytes()))
            kept = cost if all(map(isfinite, cost)) and cost.call >= 0 < cost.row else None
    speed = measure(case, kept)
    if path and speed.cost and not kept:
        with suppress(OSError, XaiError):
            path.parent.mkdir(exist_ok=True)
            write_file(path, json.dumps(speed.cost._asdict()).encode())
    return speed


def _file(pairing: Pairing, case: Case) -> Path | None:
    """A longer text costs more, so each number of parts has its own."""
    model = pairing.identity or pairing.source.example or sorted(pairing.hashes.values())
    if not model or pairing.awaits_fast_path or case.neighborhood.predictor == "compiled":
        return None
    subject = json.dumps([model, pairing.kind, len(case.parts)])
    return paths.user_folder() / "speeds" / f"{hashlib.sha256(subject.encode()).hexdigest()}.json"

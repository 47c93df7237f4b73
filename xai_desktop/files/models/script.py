"""A model that is a Python file with a predict function. Keeps to Python 3.8."""

from __future__ import annotations

import sys
from pathlib import Path

from xai_desktop.engine.protocols import ModelFields
from xai_desktop.errors import XaiError


def run_script(path: Path) -> ModelFields:
    """Runs the file as a module. Only the host calls this, since it changes the process."""
    module = type(sys)("model_file")
    module.__file__ = str(path)
    # Pickles made by the same code in a script or notebook look for its classes in __main__.
    sys.modules["model_file"] = sys.modules["__main__"] = module
    sys.path.insert(0, str(path.parent))
    sys.argv = [str(path)]
    exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(module))
    if not callable(getattr(module, "predict", None)):
        raise XaiError(
            "“{name}” has no function called predict. Add one that takes a batch of inputs and "
            "returns class probabilities or numbers.",
            name=path.name,
        )
    fields = {"predict": module.predict, "network": None, "kind": getattr(module, "KIND", None)}
    for key in ("classes", "columns"):
        names = getattr(module, key.upper(), None)
        if isinstance(names, str):
            raise XaiError(
                "In “{name}”, {key} must be a list of names.", name=path.name, key=key.upper()
            )
        fields[key] = None if names is None else list(names)
    if fields["kind"] not in (None, "table", "text", "image"):
        raise XaiError('In “{name}”, KIND must be "table", "text" or "image".', name=path.name)
    return {**fields, "kind": fields["kind"] or ("table" if fields["columns"] else None)}

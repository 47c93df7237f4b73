"""lime, shap and alibi one after another, on the same parts and the same quick network as ours."""

import pickle
import subprocess
from pathlib import Path
from time import process_time

import numpy as np

CHILD = Path(__file__).with_name("peers_child.py")


def peer_runs(python, model, instance, options, target):
    """Each one's name, passes, processor seconds, and whether it came to an end."""
    is_text, pipe = isinstance(instance, str), subprocess.PIPE
    command = [python, "-P", CHILD]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as child:

        def tell(answer):
            pickle.dump(answer, child.stdin)
            child.stdin.flush()

        given = (instance, None) if is_text else (instance.tolist(), options["segments"].tolist())
        tell((*given, target))
        passes = seconds = 0
        while child.stdout.peek(1):
            kind, content = pickle.load(child.stdout)
            if kind == "done":
                yield content[0], passes, seconds + content[1], content[2]
                passes = seconds = 0
                tell(None)
                continue
            if not is_text:
                content = np.frombuffer(b"".join(content), np.uint8).reshape(-1, *instance.shape)
            started = process_time()
            scores = model.scores(content)
            passes, seconds = passes + len(content), seconds + process_time() - started
            tell(scores.tolist())
    assert child.returncode == 0

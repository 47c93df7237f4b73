"""The command line. Results go to standard output, and all else to standard error."""

import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from importlib import import_module

from xai_desktop.cli import streams
from xai_desktop.cli.arguments import COMMANDS, command_parser, window_parser
from xai_desktop.errors import XaiError
from xai_desktop.language import use_language
from xai_desktop.messages import tr


def main(argv: Sequence[str] | None = None) -> int:
    # OpenMP's threads spin while they wait. On a busy computer that makes a model far slower.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    streams.prepare()
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        return _command(words) if words and words[0] in COMMANDS else _window(words)
    except XaiError as error:
        print(f"xai-desktop: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if streams.reader_has_gone(error):
            streams.drop_output()
            return 141
        print(f"xai-desktop: {_unexpected(error)}", file=sys.stderr)
        return 1


def _unexpected(error: Exception) -> str:
    from xai_desktop import faults

    advice = ""
    with suppress(OSError):
        advice = tr("Please send in {file}, which holds none of your data.", file=faults.log_file())
    return faults.problem(error, advice)


def _command(words: list[str]) -> int:
    arguments = command_parser(words[0]).parse_args(words[1:])
    try:  # programs read JSON, and get the same on every computer
        use_language(["en"] if getattr(arguments, "json", False) else None)
    except XaiError as error:
        print(f"xai-desktop: {error}", file=sys.stderr)
    out = sys.stdout
    # Whatever a model prints must not end up among the results.
    with redirect_stdout(sys.stderr):
        code = import_module(f"{__name__}.{words[0]}").run(arguments, out)
    out.flush()
    return code


def _window(words: list[str]) -> int:
    arguments = window_parser().parse_args(words)
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise XaiError("There is no display to open the window on. Use `xai-desktop explain`.")
    from xai_desktop.ui.app import run

    return run(arguments.files, arguments.example, arguments.trust, arguments.python)

"""Opening a pickle as data, and rebuilding what it holds from today's classes.

`reader` turns the file into inert records. `registry` lists the classes that can be rebuilt, and
the other modules rebuild one family each. See docs/models.md.
"""

from pathlib import Path
from typing import Any, NamedTuple

from xai_desktop.files.models.errors import Unsound
from xai_desktop.files.models.failures import damaged, missing_library
from xai_desktop.files.models.records.reader import MALFORMED, read_records
from xai_desktop.files.models.records.record import OutsideMatrix
from xai_desktop.files.models.records.saved import Rebuilding
from xai_desktop.files.models.soundness.sklearn import check_sklearn
from xai_desktop.messages import tr

__all__ = ["OutsideMatrix", "Rebuilt", "rebuilt"]


class Rebuilt(NamedTuple):
    held: Any
    facts: tuple[tuple[str, str], ...]


def rebuilt(path: Path) -> Rebuilt:
    """Runs nothing that the file names. Raises `OutsideMatrix` where that is not enough."""
    records, rebuilding = read_records(path), Rebuilding()
    try:
        held = rebuilding.anything(records)
        check_sklearn(held)
    except ModuleNotFoundError as error:
        raise missing_library(path.name, error) from error
    except Unsound as error:
        raise damaged(path.name, error.message) from error
    except MALFORMED as error:  # damaged, or changed by hand in a way that its own library accepts
        raise OutsideMatrix("is not laid out as its library saves models") from error
    writers = ", ".join(sorted(rebuilding.writers, key=str.lower))
    return Rebuilt(held, ((tr("Saved by"), writers),) if writers else ())

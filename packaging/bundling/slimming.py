"""Smaller copies of the bundle's files. No program is packed: each loads as any other does."""

import lzma
import pickle
import re
import shutil
from pathlib import Path

from bundling import elf, icu, pe

_ICU_ITEMS = {
    # The app asks icu4py only where words and sentences end.
    r"^icu4py\.libs/(lib)?icud(ata|t)": rb"^brkitr/|\.(icu|nrm)\0|^(langInfo|root|pool)\.",
    # Qt has its own names for languages, places and money, and its own breaks.
    r"^PySide6/Qt/lib/libicudata": rb"^(?!(brkitr|curr|lang|rbnf|region|translit|unit)/)",
}
_BABEL_DATA = re.compile(r"^babel/locale-data/.*\.dat$")
# The app writes numbers, days and the names of languages, but no units, hours or words for money.
_BABEL_UNUSED = re.compile(r"unit_|_zones$|^(currency_names|compact_|date_fields|interval_)")
_CUDA_CODE = b".nv_fatbin"
_WORTH_A_COPY = 20_000


class _Call:
    """Unpickles as the function's answer."""

    def __init__(self, function: object, argument: object) -> None:
        self._reduced = function, (argument,)

    def __reduce__(self) -> tuple:
        return self._reduced


def slimmed(place: str, source: str, kind: str, folder: Path) -> tuple[str, str, str]:
    """One of PyInstaller's entries, pointing to a copy in `folder` if that is smaller."""
    name = Path(place).as_posix()
    if kind not in ("BINARY", "EXTENSION") and not _BABEL_DATA.match(name):
        return place, source, kind
    content = Path(source).read_bytes()
    smaller = _locale(content) if kind == "DATA" else _library(name, content)
    if len(content) - len(smaller) < (1 if kind == "DATA" else _WORTH_A_COPY):
        return place, source, kind
    copy = folder / place
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_bytes(smaller)
    shutil.copymode(source, copy)
    return place, str(copy), kind


def _locale(pickled: bytes) -> bytes:
    """It unpacks itself as Babel unpickles it."""
    kept = {
        key: {} if _BABEL_UNUSED.search(key) else value
        for key, value in pickle.loads(pickled).items()
    }
    packed = lzma.compress(pickle.dumps(kept), preset=1)
    return pickle.dumps(_Call(pickle.loads, _Call(lzma.decompress, packed)))


def _library(name: str, content: bytes) -> bytes:
    layout = next((each for each in (elf, pe) if content.startswith(each.MAGIC)), None)
    if layout is None:  # macOS's
        return content
    # Most of CatBoost is its code for training on a graphics card.
    unused = layout.section(content, _CUDA_CODE) if name.startswith("catboost/") else range(0)
    for pattern, wanted in _ICU_ITEMS.items():
        if re.match(pattern, name):
            content, unused = icu.keeping(content, re.compile(wanted))
    return layout.without(content, unused)

"""Uses all that the bundle's slimming touches: `python probe.py FACTS.json`.

The facts must be the same inside the bundle as in the Python that it was built from.
"""

import hashlib
import io
import json
import pickle
import pkgutil
import sys
import warnings
from datetime import date
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

# A user's pickle or .py model may name any module of these.
LIBRARIES = "catboost joblib lightgbm numpy pandas PIL pyarrow scipy sklearn skops xgboost"
NOT_FOR_MODELS = {"__main__", "_pyinstaller", "conftest", "distutils", "f2py", "test", "tests"}
SENTENCES = (
    "Dr. Müller can't pay $1,200.50 by 3 p.m. He asked Mr. Lee. 👩‍👩‍👧 🇩🇪",
    "我们的贷款申请已经被批准了。明天再来吧！",
    "東京の銀行でﾛｰﾝを申し込みました。ありがとう。",
    "ธนาคารอนุมัติสินเชื่อของคุณแล้ว",
    "ធនាគារបានអនុម័តប្រាក់កម្ចី",
    "ທະນາຄານອະນຸມັດເງິນກູ້",
    "ဘဏ်ကချေးငွေကိုခွင့်ပြုသည်",
    "은행이 대출을 승인했습니다. وافق البنك على القرض. बैंक ने ऋण स्वीकृत किया।",
)


def modules():
    """Those that can be imported."""

    def within(name):
        try:
            module = import_module(name)
        except BaseException:
            return
        yield name
        for each in pkgutil.iter_modules(getattr(module, "__path__", ())):
            if each.name not in NOT_FOR_MODELS:
                yield from within(f"{name}.{each.name}")

    return [name for top in LIBRARIES.split() for name in within(top)]


def locales():
    from babel import Locale, dates, localedata, numbers

    def letter(name):
        day = dates.format_date(date(2027, 3, 4), "long", locale=name)
        money = numbers.format_currency(-1234.5, "EUR", locale=name)
        place = Locale.parse(name)
        return day, money, place.display_name, place.datetime_skeletons["yMMM"].pattern

    return {name: letter(name) for name in localedata.locale_identifiers()}


def breaks():
    from icu4py.breakers import SentenceBreaker, WordBreaker

    return [
        [list(WordBreaker(text, "en")), list(SentenceBreaker(text, "en@ss=standard"))]
        for text in SENTENCES
    ]


def catboost():
    """Training, with categories and texts, and each way of storing the result."""
    import pandas as pd
    from catboost import CatBoostClassifier

    rows = pd.DataFrame({"x": range(60), "kind": list("abc") * 20, "note": ["no no", "a yes"] * 30})
    model = CatBoostClassifier(
        5, cat_features=["kind"], text_features=["note"], thread_count=1, allow_writing_files=False
    )
    model.fit(rows, [at % 2 for at in range(60)], verbose=False)
    model.save_model("probe.cbm")
    copies = (pickle.loads(pickle.dumps(model)), CatBoostClassifier().load_model("probe.cbm"))
    return [copy.predict_proba(rows[:4]).round(9).tolist() for copy in copies]


def tables():
    import pandas as pd

    moments = pd.date_range("2027-03-27", periods=3, tz="Europe/Berlin")
    table, found = pd.DataFrame({"when": moments, "town": ["été", None, "北京"]}), {}
    for codec in ("snappy", "gzip", "brotli", "lz4", "zstd"):
        stored = io.BytesIO(table.to_parquet(compression=codec))
        found[codec] = pd.read_parquet(stored).to_csv()
    return found


def pictures():
    from PIL import Image
    from skimage import data

    found = {}
    for kind in ("JPEG", "PNG", "TIFF", "BMP", "GIF", "WEBP", "AVIF", "PPM"):
        Image.fromarray(data.grass()[:32, :32]).save(stored := io.BytesIO(), kind)
        found[kind] = hashlib.sha256(Image.open(stored).tobytes()).hexdigest()
    return found


def regions():
    import numpy as np
    from skimage import color, data, measure, segmentation

    picture = np.dstack([data.grass()[:48, :48]] * 3)
    found = [
        segmentation.slic(picture, sigma=1),
        segmentation.felzenszwalb(picture, sigma=0.8),
        segmentation.quickshift(picture, rng=0),
        color.rgb2lab(picture).round(6),
        measure.find_contours(picture[..., 0])[0],
        measure.points_in_poly([[1, 1], [5, 5]], [[0, 0], [0, 3], [3, 0]]),
    ]
    return [hashlib.sha256(each.tobytes()).hexdigest() for each in found]


def hub():
    """Its client must not count on a downloader that is left out."""
    from huggingface_hub.utils._runtime import is_package_available

    return is_package_available("hf_xet") == bool(find_spec("hf_xet"))


def sobol():
    from scipy.stats import qmc

    return qmc.Sobol(5, scramble=False).random(8).tolist()


def qt():
    from PySide6 import QtCore

    folder = QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.TranslationsPath)
    moment = QtCore.QDateTime.fromSecsSinceEpoch(18 * 10**8, QtCore.QTimeZone(b"Europe/Berlin"))
    found = {"translations": sorted(path.name for path in Path(folder).glob("qtbase_*.qm"))}
    for name in ("de", "es", "sv", "tr", "zh_CN", "ar_EG"):
        place = QtCore.QLocale(name)
        order = QtCore.QCollator(place)
        found[name] = [
            *(order.compare(*pair) < 0 for pair in (("ä", "z"), ("ñ", "o"), ("中", "北"))),
            place.toString(moment, QtCore.QLocale.FormatType.LongFormat),
            place.toCurrencyString(1234.5),
            place.toUpper("iß"),
            place.nativeLanguageName(),
        ]
    return found


def write(path):
    warnings.simplefilter("ignore")
    parts = (locales, breaks, catboost, tables, pictures, regions, hub, sobol, qt, modules)
    Path(path).write_text(json.dumps({part.__name__: part() for part in parts}))


if __name__ == "__main__":
    write(sys.argv[1])

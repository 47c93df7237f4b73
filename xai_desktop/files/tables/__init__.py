"""Tables as people save them."""

from os import PathLike

import pandas as pd

from xai_desktop.errors import XaiError


def read_table(path: str | PathLike[str]) -> pd.DataFrame:
    try:
        return pd.read_csv(path, sep=None, engine="python", skipinitialspace=True, na_values="?")
    except Exception as error:
        raise XaiError(f"“{path}” could not be read as a table ({error}).") from error

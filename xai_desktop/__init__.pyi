# What type checkers see of the names that load on first use.
from xai_desktop.errors import XaiError
from xai_desktop.explainer import Explainer
from xai_desktop.files.images import read_image
from xai_desktop.files.models import load_model
from xai_desktop.files.tables import read_table

__version__: str
__all__ = ["Explainer", "XaiError", "load_model", "read_image", "read_table"]

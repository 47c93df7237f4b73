"""The types of column. Each declares how it is recognised, read, written, ordered, cut and drawn.

To add one, subclass `Column` or `OrderedColumn` in a module of this folder, and import it here.
"""

from xai_desktop.engine.data.columns.base import COLUMN_TYPES, Column, OrderedColumn, ordered_type
from xai_desktop.engine.data.columns.categories import BooleanColumn, CategoryColumn
from xai_desktop.engine.data.columns.dates import DateColumn
from xai_desktop.engine.data.columns.numbers import IntegerColumn, NumberColumn

__all__ = [
    "COLUMN_TYPES",
    "BooleanColumn",
    "CategoryColumn",
    "Column",
    "DateColumn",
    "IntegerColumn",
    "NumberColumn",
    "OrderedColumn",
    "ordered_type",
]

"""The rows from which a model's author worked out codes, fills and scalings."""

from dataclasses import dataclass

import pandas as pd
from sklearn.model_selection import train_test_split

from xai_desktop.errors import XaiError


@dataclass(frozen=True)
class Training:
    """By default, all of them."""

    complete: tuple[str, ...] = ()  # rows with a gap in one of these columns were dropped
    test_share: float | None = None  # then this share was set aside by `train_test_split`
    seed: int = 42
    stratified_by: str | None = None

    def kept(self, table: pd.DataFrame) -> pd.DataFrame:
        """Before the split, which is when most people number their levels."""
        kept = table.dropna(subset=list(self.complete)) if self.complete else table
        if kept.empty:
            raise XaiError("Every row has a gap in one of these columns.")
        return kept

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        kept = self.kept(table)
        if self.test_share is None:
            return kept
        strata = None if self.stratified_by is None else kept[self.stratified_by]
        try:
            return train_test_split(
                kept, test_size=self.test_share, random_state=self.seed, stratify=strata
            )[0]
        except (TypeError, ValueError) as error:
            raise XaiError("The rows cannot be split like that. {error}", error=error) from error

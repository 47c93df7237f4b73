"""The splits of CatBoost's JSON export, with its target statistics (CTRs) worked out."""

from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.trees.forest import Mismatch, float32_threshold
from xai_desktop.engine.trees.target_statistics.splits import (
    NO_HASH,
    Combination,
    CombinationSplit,
    Element,
)


class Splits:
    def __init__(self, model: dict[str, Any]) -> None:
        info = model["features_info"]
        self.numbers, self.words, self.statistics = (
            info.get(kind) or [] for kind in ("float_features", "categorical_features", "ctrs")
        )
        self._tables = model.get("ctr_data") or {}
        self._counted: dict[str, tuple[Combination, Floats]] = {}
        self._read: dict[int, CombinationSplit] = {}
        borders = [border for each in self.numbers for border in each["borders"] or ()]
        thresholds = float32_threshold(np.array(borders, dtype=np.float32))
        self._thresholds = dict(zip(borders, thresholds.tolist(), strict=True))
        # A split names its statistic only by its place among all borders and one-hot values.
        plain = len(borders) + sum(len(each.get("values") or ()) for each in self.words)
        on_statistics = [(each, border) for each in self.statistics for border in each["borders"]]
        self._on_statistics = dict(enumerate(on_statistics, plain))

    def __getitem__(self, split: dict[str, Any]) -> CombinationSplit:
        at = split["split_index"]
        if at not in self._read:
            plain = split["split_type"] != "OnlineCtr"
            self._read[at] = (
                CombinationSplit.on(self._element(split)) if plain else self._statistic(split)
            )
        return self._read[at]

    def _element(self, part: dict[str, Any]) -> Element:
        if "float_feature_index" in part:
            number = self.numbers[part["float_feature_index"]]
            is_above = number["nan_value_treatment"] == "AsTrue"
            return Element(number["flat_feature_index"], self._thresholds[part["border"]], is_above)
        feature = self.words[part["cat_feature_index"]]["flat_feature_index"]
        return Element(feature, level=part["value"] % 2**32 if "value" in part else None)

    def _statistic(self, split: dict[str, Any]) -> CombinationSplit:
        statistic, border = self._on_statistics[split["split_index"]]
        if border != split["border"]:
            raise Mismatch("its splits are numbered in an unknown way")
        table = self._tables[name := statistic["identifier"]]
        if name not in self._counted:
            self._counted[name] = self._count(statistic, table)
        combination, counts = self._counted[name]
        part, whole = _fraction(statistic, counts, table["counter_denominator"])
        above, below, shift, scale = (
            np.float32(statistic[key])
            for key in ("prior_numerator", "prior_denomerator", "shift", "scale")  # sic
        )
        ratio = (part.astype(np.float32) + above) / (whole.astype(np.float32) + below)
        return CombinationSplit(combination, (ratio + shift) * scale > np.float32(border))

    def _count(
        self, statistic: dict[str, Any], table: dict[str, Any]
    ) -> tuple[Combination, Floats]:
        """The counts of each known hash, and then zeros for an unseen one."""
        listed, stride = table["hash_map"], table["hash_stride"]
        hashes = np.fromiter(map(int, listed[::stride]), dtype=np.uint64)
        counts = np.array([listed[at::stride] for at in range(1, stride)], dtype=np.float64).T
        order = np.argsort(hashes)[: np.count_nonzero(hashes != NO_HASH)]
        elements = tuple(map(self._element, statistic["elements"]))
        known = np.append(hashes[order], np.uint64(NO_HASH))
        return Combination(elements, known), np.vstack([counts[order], np.zeros(stride - 1)])


def _fraction(statistic: dict[str, Any], counts: Floats, rows: int) -> tuple[Floats, Floats]:
    """Its numerator and denominator, before the prior."""
    kind, target = statistic["ctr_type"], statistic["target_border_idx"]
    if kind == "Borders":
        above = 1 if counts.shape[1] == 2 else target + 1
        return counts[:, above:].sum(axis=1), counts.sum(axis=1)
    if kind == "Buckets":
        return counts[:, target], counts.sum(axis=1)
    if kind in ("Counter", "FeatureFreq"):
        return counts[:, 0], np.array(rows)
    if kind in ("BinarizedTargetMeanValue", "FloatTargetMeanValue"):
        return counts[:, 0], counts[:, 1]
    raise Mismatch(f"its target statistics are of an unknown type, {kind}")

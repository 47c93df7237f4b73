"""Rewriting an ensemble's splits as splits on the source columns, so that no call preprocesses."""

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.compiled.cuts import cells_of_codes, find_cuts
from xai_desktop.engine.compiled.domain import Domain
from xai_desktop.engine.compiled.encoding import Encoding
from xai_desktop.engine.trees.flat import NODE, FlatTrees
from xai_desktop.engine.trees.forest import Forest, Mismatch, Tree, join
from xai_desktop.engine.trees.kernels import Array

_MOST_LOOKUPS = 2**28


def rewrite(forest: Forest, encoding: Encoding, domain: Domain) -> FlatTrees:
    tree, roots = join(forest)
    splits = np.flatnonzero(tree.left >= 0)
    splits = splits[np.argsort(tree.feature[splits], kind="stable")]
    counts = np.bincount(tree.feature[splits], minlength=forest.feature_count)
    splits_on = np.split(splits, np.cumsum(counts)[:-1])

    thresholds = [
        _thresholds(forest, feature, tree.threshold[each]) for feature, each in enumerate(splits_on)
    ]
    cuts = find_cuts(encoding, domain, thresholds)
    samples = cells_of_codes(encoding, domain, cuts)

    writer = _Writer(tree)
    for column, encoded in enumerate(encoding.encode(samples)):
        for place, feature in enumerate(encoding.features[column]):
            if len(splits_on[feature]):
                values = encoding.feature(encoded, place)
                low, high = forest.blanks.get(int(feature), (np.inf, -np.inf))
                blank = (values >= low) & (values <= high)
                writer.write(splits_on[feature], column, np.where(blank, np.nan, values))
    return FlatTrees(
        cuts=cuts,
        nodes=writer.nodes,
        lookups=np.frombuffer(writer.lookups, dtype=np.uint8),
        starts=np.append(roots, len(tree.left)),
        outputs=np.array([member.output for member in forest.trees], dtype=np.intp),
        values=np.ascontiguousarray(tree.values.T),
        intercepts=np.array(forest.intercepts, dtype=np.float64),
        cover=tree.cover,
        gain=tree.gain,
    )


def _thresholds(forest: Forest, feature: int, of_splits: Floats) -> Floats:
    """Those of the splits, and the edges of any values that count as missing."""
    bands = [forest.blanks.get(feature), (0.0, 0.0) if forest.absent_is_missing else None]
    edges = [(np.nextafter(band[0], -np.inf), band[1]) for band in bands if band]
    return np.unique(np.hstack([of_splits, *edges])) if len(of_splits) else of_splits


class _Writer:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.nodes = np.zeros(len(tree.left), dtype=NODE)
        self.lookups = bytearray(1)  # offset 0 means that there is no lookup
        self._offsets: dict[bytes, int] = {}

    def write(self, splits: Ints, column: int, values: Floats) -> None:
        """`values` holds, for each code of `column`, the feature that `splits` read."""
        tree = self._tree
        missing, present = np.isnan(values), values[1:]
        native = int(splits[0]) in tree.left_codes
        tests = np.zeros((4, len(splits)), dtype=np.int64)  # low, high, lookup, whether it is left
        if not native and not missing[1:].any() and (present[1:] >= present[:-1]).all():
            threshold = tree.threshold[splits]
            takes_missing = tree.missing_left[splits] if missing[0] else values[0] <= threshold
            tests[0], tests[1] = ~takes_missing, np.searchsorted(present, threshold, "right")
            tests[3] = True
        else:
            rules = (
                [tree.left_codes[at] for at in splits]
                if native
                else tree.threshold[splits].tolist()
            )
            keys = list(zip(rules, tree.missing_left[splits].tolist(), strict=True))
            known = {}
            for rule, missing_left in dict.fromkeys(keys):
                goes_left = np.isin(values, rule) if native else values <= rule
                known[rule, missing_left] = self._test(goes_left | (missing & missing_left))
            tests[:] = np.transpose([known[key] for key in keys])
        left, right = tree.left[splits], tree.right[splits]
        written: Array = np.zeros(len(splits), dtype=NODE)
        written["column"] = column
        written["low"], written["high"], written["lookup"], is_left = tests
        written["inside"], written["outside"] = np.where(is_left, [left, right], [right, left])
        self.nodes[splits] = written

    def _test(self, goes_left: Mask) -> tuple[int, int, int, bool]:
        for is_left in (True, False):
            codes = np.flatnonzero(goes_left == is_left)
            if len(codes) and codes[-1] - codes[0] == len(codes) - 1:
                return codes[0], codes[-1], 0, is_left
        table = goes_left.tobytes()
        if table not in self._offsets:
            if len(self.lookups) > _MOST_LOOKUPS:
                raise Mismatch("its splits are too many to copy")
            self._offsets[table] = len(self.lookups)
            self.lookups += table
        return 0, 0, self._offsets[table], True

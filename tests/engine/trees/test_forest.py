"""The checks that stand in for the kernels' missing bounds checks."""

import numpy as np
import pytest

from xai_desktop.engine.trees.forest import Forest, Mismatch, Tree, float32_threshold, join


def forest(left=(1, -1, -1), right=(2, -1, -1), feature=(0, 0, 0), output=0):
    count = len(left)
    tree = Tree(
        left=np.array(left),
        right=np.array(right),
        feature=np.array(feature),
        threshold=np.zeros(count),
        missing_left=np.zeros(count, dtype=bool),
        cover=np.ones(count),
        values=np.arange(count)[:, None],
        output=output,
    )
    return Forest(trees=[tree, tree], intercepts=np.zeros(1), feature_count=2)


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        ({"left": (3, -1, -1)}, "node that it does not have"),
        ({"right": (-1, -1, -1)}, "node that it does not have"),
        ({"right": (0, -1, -1)}, "twice"),
        ({"right": (1, -1, -1)}, "twice"),
        ({"feature": (2, 0, 0)}, "feature"),
        ({"feature": (-1, 0, 0)}, "feature"),
        ({"feature": (0, 0)}, "incomplete"),
        ({"output": 1}, "incomplete"),
    ],
)
def test_a_damaged_tree_is_refused(damage, reason):
    with pytest.raises(Mismatch, match=reason):
        join(forest(**damage))


def test_trees_are_joined_in_preorder_without_their_pruned_nodes():
    whole, roots = join(forest((3, -1, -1, -1), (1, -1, -1, -1), (0, 0, 0, 0)))
    assert roots.tolist() == [0, 3]
    assert whole.values.ravel().tolist() == [0, 3, 1, 0, 3, 1]
    assert whole.right.tolist() == [2, -1, -1, 5, -1, -1]


@pytest.mark.parametrize(("strict", "compare"), [(False, np.less_equal), (True, np.less)])
def test_a_float32_test_becomes_the_same_test_in_float64(strict, compare):
    doubles = np.random.default_rng(0).normal(size=500) * 10.0 ** np.arange(-25, 25, 0.1)
    thresholds = np.hstack([doubles, doubles.astype(np.float32), 0, 1, -2])
    last = float32_threshold(thresholds, strict)
    assert compare(last.astype(np.float32), thresholds).all()
    assert not compare(np.nextafter(last, np.inf).astype(np.float32), thresholds).any()

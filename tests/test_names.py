import ast
from collections import Counter
from pathlib import Path

import xai_desktop


def test_no_two_classes_share_a_name():
    trees = (
        ast.parse(file.read_bytes()) for file in Path(xai_desktop.__file__).parent.rglob("*.py")
    )
    names = Counter(
        node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []

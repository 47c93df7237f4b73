"""A package is kept once, and its comparison group is not kept again beside it."""

from contextlib import closing
from dataclasses import replace

import pytest
from sklearn.linear_model import LogisticRegression

from tests.lending import bank
from tests.lending.register.branch import inspected, sql, work
from xai_desktop.errors import XaiError
from xai_desktop.lending.conventions import FileConventions
from xai_desktop.lending.package import ModelFiles, make_package, open_package
from xai_desktop.lending.register.store import Register
from xai_desktop.lending.signing import make_key


def package_of(folder):
    table = bank.customers()[["age", "late"]]
    outcomes = table["late"].map({0: "good", 1: "good", 2: "bad"})
    decider, _ = bank.ready(bank.LEAST, LogisticRegression().fit(table, outcomes), table)
    key = make_key(folder / "lender.key")
    parts = {"files": ModelFiles(), "table": table, "conventions": FileConventions()}
    return open_package(make_package(decider, key, **parts, title="Loans"))


def test_a_package_is_kept_once_with_the_group_inside_it(tmp_path):
    register = Register(tmp_path / "register.sqlite")
    with closing(package_of(tmp_path)) as package:
        group, stamp, content = package.decider.comparison, package.stamp, package.content
    given = replace(work(), package=stamp, comparison=group)
    register.add_all([("decision", given)] * 2, package=content)
    assert register.add("decision", given).package == stamp.sha256
    assert sql(register.path, "SELECT kind FROM shared") == [("logo",), ("package",), ("policy",)]
    again = Register(register.path, create=False)
    assert (again.package(stamp.sha256), again.casework(3).package) == (content, stamp)
    assert again.casework(3).comparison.to_dict() == group.to_dict()
    assert again.comparison(group.sha256).to_dict() == group.to_dict()

    # Where the package is not at hand, or the group is another, the group itself is kept.
    elsewhere = replace(work("N-2"), package=replace(stamp, sha256="0" * 64))
    for each in (elsewhere, replace(work("N-3"), package=stamp)):
        number = register.add("decision", each, package=content).number
        assert again.casework(number).comparison.to_dict() == work().comparison.to_dict()
    assert inspected(register.path).fault is None

    sql(register.path, "UPDATE shared SET content = ? WHERE kind = 'package'", content[:-1] + b"?")
    assert inspected(register.path).fault.message.text == (
        "A part of entry 1 was changed or removed: package."
    )
    with pytest.raises(XaiError, match=r"\(package\) is missing or was changed"):
        again.package(stamp.sha256)

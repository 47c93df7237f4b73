"""A policy that names its comparison group, and the text of such a policy."""

from dataclasses import replace

import pytest

from tests.lending import bank
from tests.lending.bank import LEAST, STORED, WEAK, customers
from xai_desktop.errors import XaiError
from xai_desktop.lending.comparison_file import FrozenGroup, draw_settings, read_group
from xai_desktop.lending.policy import parse_policy, read_policy
from xai_desktop.lending.policy_text import moved_text, needs_version, next_version, with_key

NEAR = LEAST + 'reference = "near-cutoff"\n'


def frozen(text, folder):
    decider = bank.ready(text)[0]
    group = FrozenGroup(decider.comparison, "customers.csv", 120, draw_settings(decider.policy))
    return with_key(text, "comparison", str(group.write_into(folder)))


def test_the_reasons_do_not_depend_on_the_open_data(tmp_path):
    text, poor = frozen(LEAST, tmp_path), customers().assign(income=20_000)
    terms = bank.terms(customers())
    wanted = (bank.terms(customers().head(1).assign(**WEAK)).iloc[0] - terms.mean()).nlargest(4)
    found = {each.name: each.weight for each in bank.decide(WEAK, text, None, poor).reasons}
    assert found == pytest.approx(wanted.to_dict())
    assert "income" not in [each.name for each in bank.decide(WEAK, LEAST, None, poor).reasons]
    assert "Person" not in next(tmp_path.glob("comparison-*.json")).read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "edit", "said"),
    [
        (LEAST, ("0.5", "0.5\nseed = 1"), "before “seed” changed"),
        (NEAR, ("0.5", "0.50001"), "before “cutoff” changed"),
        (LEAST, ("0.5", '0.5\nname_column = "home"'), "holds “home”, which identifies"),
        (LEAST, (".json", ".gone"), "cannot be read"),
    ],
)
def test_a_group_that_no_longer_fits_is_refused(tmp_path, text, edit, said):
    with pytest.raises(XaiError, match=said):
        bank.ready(frozen(text, tmp_path).replace(*edit))


def test_a_group_serves_another_cutoff_but_no_other_columns(tmp_path):
    text = frozen(LEAST, tmp_path)
    assert bank.ready(text.replace("= 0.5", "= 0.4"))[0].policy.cutoff == 0.4
    with pytest.raises(XaiError, match="other columns"):
        bank.ready(text, bank.model(columns=bank.INPUTS[::-1]))


def test_a_stored_group_opens_and_a_damaged_one_is_refused(tmp_path):
    content = (STORED / "comparison-1.json").read_bytes()
    found = read_group(STORED / "comparison-1.json")
    assert (found.data, found.data_rows, found.group.background.shape) == (
        "customers.csv",
        120,
        (5, 7),
    )
    assert set(found.group.background[:, 0]) <= set(customers()["income"])
    edited = content.replace(b'"rent"', b'"own"')
    for damaged in (edited, content[:-9], b"", b"[]", b"{}", b"\xff\xfe\0", b"[" * 100_000):
        (path := tmp_path / "group.json").write_bytes(damaged)
        with pytest.raises(XaiError, match="is not a comparison group"):
            read_group(path)
    path.write_bytes(content.replace(b'"format": 1', b'"format": 2'))
    with pytest.raises(XaiError, match="later version"):
        read_group(path)


@pytest.mark.parametrize(
    "text",
    [
        f"# Ours\n{LEAST}[lender]\nname = 'Bank'",
        f'"name" = "Old"\n{LEAST}',
        f"name = '''\nOld'''\n{LEAST}",
        f"format = 1\r\nname = 'Old'\r\n{LEAST}",
    ],
)
def test_one_key_is_set_and_nothing_else(text):
    edited = with_key(text, "name", 'New "\\1"')
    assert parse_policy(edited) == replace(parse_policy(text), name='New "\\1"')
    assert parse_policy(with_key(edited, "name", "")) == replace(parse_policy(text), name="")
    assert edited.startswith("# Ours") == text.startswith("# Ours")


def test_a_moved_policy_keeps_its_logo(tmp_path):
    text, target = f'{LEAST}letter.logo = "logo.png"', tmp_path / "new.toml"
    moved = moved_text(text, tmp_path / "old" / "p.toml", target, tmp_path / "g.json")
    target.write_text(moved, "utf-8")
    policy = read_policy(target)
    assert policy.letter.logo == str(tmp_path / "old" / "logo.png")
    assert policy.comparison == str(tmp_path / "g.json")


def test_only_a_named_policy_that_has_changed_needs_a_version():
    old = parse_policy(f'{LEAST}name = "Loans"\ncomparison = "a/g.json"')
    edits = [{"cutoff": 0.4}, {"comparison": ""}, {"comparison": "b/g.json"}, {"version": "2"}]
    assert [needs_version(old, replace(old, **each)) for each in edits] == [
        True,
        True,
        False,
        False,
    ]
    assert not needs_version(replace(old, name=""), replace(old, name="", cutoff=0.4))
    versions = ("", "9", "1.09 beta", "Spring")
    assert list(map(next_version, versions)) == ["2", "10", "1.10 beta", "Spring 2"]

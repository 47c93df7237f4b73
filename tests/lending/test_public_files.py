import pytest

from tests.lending import bank
from tests.lending.public_files import lender
from xai_desktop.engine.steps import finish


@pytest.mark.slow
@pytest.mark.parametrize("name", ["german", "hmeq"])
def test_a_hundred_declined_applicants(name):
    it = lender(name)
    first, second = (bank.ready(it.policy, it.estimator, it.inputs)[0] for _ in range(2))
    rows, found, missed = it.declined(), 0, 0
    owns = [it.inputs.iloc[row].to_dict() for row in rows]
    decisions = [finish(first.application(own).decide()) for own in owns]
    assert len(decisions) == 100
    for own, decision in reversed(list(zip(owns, decisions, strict=True))):
        assert finish(second.application(own).decide()) == decision
        assert 1 <= len(decision.reasons) <= 4
        allowed = it.allowed(own)
        for option in decision.options:
            new = own | option.changes
            assert all(value in allowed[column] for column, value in option.changes.items())
            undone = [new | {column: own[column]} for column in option.changes]
            assert it.passes([new, *undone]).tolist() == [True] + [False] * len(undone)
        found += bool(decision.options)
        # An option that was just checked is one that the exhaustive search would find too.
        missed += not decision.options and it.can_pass(own)
    print(f"{name}: options for {found} of the {found + missed} for whom there is one")
    assert found >= 20
    assert found >= 0.95 * (found + missed)

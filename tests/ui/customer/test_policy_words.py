import pytest

from xai_desktop.files.declared import keys_of
from xai_desktop.lending.policy import (
    Bureau,
    Denial,
    Feature,
    Lender,
    Policy,
    ReasonGroup,
    Stationery,
)
from xai_desktop.ui.customer import policy_words as says


@pytest.mark.parametrize(
    ("cls", "sections"),
    [
        *((Policy, says.DECISION), (Feature, says.COLUMN), (ReasonGroup, says.GROUP)),
        *((Denial, says.DENIAL), (Lender, says.LENDER), (Bureau, says.BUREAU)),
        (Stationery, says.LETTER),
    ],
)
def test_every_key_has_one_field(cls, sections):
    titled = [name for name, key in keys_of(cls).items() if key.title and key.kind]
    assert sorted(name for helps in sections.values() for name in helps) == sorted(titled)


@pytest.mark.parametrize(
    ("fault", "worded"),
    [
        ("“cutoff” is wrong", "“Decline from this risk” is wrong"),
        ("“features.a.b.min” is above “max”", "“a.b: Lowest” is above “Highest”"),
        ("“features.step” and “step”", "“step” and “step”"),
        ("“denials.2” lacks “denials.2.reason”", "“Rule 2” lacks “Rule 2: Reason”"),
        ("“lender.name” is wrong, not “seed”", "“Lender: Name” is wrong, not “seed”"),
    ],
)
def test_a_fault_names_the_field_and_leaves_the_users_words(fault, worded):
    assert says.in_form_words(fault, ["a.b", "step"]) == worded

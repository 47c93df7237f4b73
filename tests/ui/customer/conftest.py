import pytest

from tests.ui.customer.officer import WEAK_ID, find, with_policy


@pytest.fixture
def view(app):
    view = with_policy(app)
    find(app, view, WEAK_ID.lower())
    return view

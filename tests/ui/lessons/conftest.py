import pytest

from tests.ui.lessons.classroom import Classroom


@pytest.fixture
def room(app):
    return Classroom(app)

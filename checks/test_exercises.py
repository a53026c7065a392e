"""On hundreds of seeds, no wrong answer to an exercise passes and no right one fails."""

import pytest

from regwidgets.exercises import catalogue
from tests.exercises.answers import misjudged


@pytest.mark.parametrize("name", catalogue())
def test_no_answer_is_misjudged(name):
    assert misjudged(name, range(200, 500)) == {}

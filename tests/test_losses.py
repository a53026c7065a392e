import numpy as np
import pytest
from scipy import special

from regwidgets import losses

R = np.array([-3, -0.5, 0, 1, 2])


def test_values():
    assert losses.squared(R).tolist() == [9, 0.25, 0, 1, 4]
    assert losses.absolute(R).tolist() == [3, 0.5, 0, 1, 2]
    assert losses.huber(R, 1).tolist() == [2.5, 0.125, 0, 0.5, 1.5]
    assert losses.epsilon_insensitive(R, 1).tolist() == [2, 0, 0, 0, 1]


def test_huber_agrees_with_scipy_and_keeps_the_shape():
    r = np.random.default_rng(0).normal(size=(4, 5))
    np.testing.assert_allclose(losses.huber(r, 0.7), special.huber(0.7, r), rtol=1e-14)
    assert losses.huber(3, delta=2) == 4


def test_small_integer_types_do_not_wrap():
    assert losses.squared(np.uint8([200])) == 40000
    assert losses.absolute(np.int8([-128])) == 128


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="delta must be more than 0"):
        losses.huber(R, 0)
    with pytest.raises(ValueError, match="epsilon must be 0 or more"):
        losses.epsilon_insensitive(R, -1)
    with pytest.raises(ValueError, match=r"r\[1\] is NaN"):
        losses.squared([1, np.nan])

import numpy as np
import pytest
from scipy.linalg import block_diag

from regwidgets.viewers.low_rank.model import TruncatedSVD


def as_one(A):
    return block_diag(*np.moveaxis(np.atleast_3d(A), 2, 0))


@pytest.mark.parametrize("shape", [(1, 4), (7, 5), (5, 7, 3), (60, 90)])
@pytest.mark.parametrize("scale", [1e-90, 1, 1e90])
def test_measured_and_predicted_errors_match_numpy(shape, scale):
    rng = np.random.default_rng(0)
    clean = rng.normal(size=shape)
    noisy = clean + rng.normal(size=shape)
    cuts = TruncatedSVD(scale * noisy, scale * clean)
    against = cuts.clean_errors
    for k in {0, 1, min(shape[:2]) // 2, min(shape[:2])}:
        approx = cuts.approx(k) / scale
        frobenius, spectral = (np.linalg.norm(as_one(noisy - approx), n) for n in ("fro", 2))
        found = [cuts.frobenius_errors[k], cuts.measured_frobenius_error(k), against[k]]
        found += [cuts.spectral_errors[k], cuts.measured_spectral_error(k)]
        expected = [frobenius, frobenius, np.linalg.norm(clean - approx), spectral, spectral]
        np.testing.assert_allclose(np.divide(found, scale), expected, rtol=1e-8, atol=1e-11)


@pytest.mark.parametrize("A", [np.zeros((60, 60)), np.eye(60), np.ones((60, 70))])
def test_repeated_and_zero_singular_values(A):
    cuts = TruncatedSVD(A)
    for k in (0, 1, 30):
        assert cuts.measured_spectral_error(k) == pytest.approx(cuts.spectral_errors[k], abs=1e-10)


@pytest.mark.parametrize(("shape", "rank"), [((2, 2), 0), ((3, 2), 0), ((6, 5), 2), ((6, 5, 3), 2)])
def test_break_even_is_the_last_rank_that_saves_room(shape, rank):
    assert TruncatedSVD(np.ones(shape)).break_even == rank

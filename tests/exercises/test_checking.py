import numpy as np
import pytest

from regwidgets.exercises import catalogue, check
from regwidgets.exercises.checking import BLANK, TRIALS, Exercise


def three_numbers(rng):
    return (rng.uniform(1, 2, 3),)


DOUBLE = Exercise(
    three_numbers, lambda x: 2 * x, {"That is the square.": np.square}, praise="Well doubled."
)
ENDS = Exercise(three_numbers, lambda x: (x[0], x[1:]))


def verdict(attempt, exercise=DOUBLE):
    return exercise.check(attempt, np.random.default_rng(0))


def unwritten(x):
    raise NotImplementedError


@pytest.mark.parametrize(
    "attempt", [lambda x: x + x, lambda x: list(2 * x), lambda x: 2 * x.astype(np.float32)]
)
def test_a_right_answer_passes_in_any_form(attempt):
    assert verdict(attempt)
    assert repr(verdict(attempt)) == "✓ Right on every fresh input. Well doubled."


@pytest.mark.parametrize(
    "attempt", [lambda x: ..., lambda x: (..., x), lambda x: x * ..., unwritten]
)
def test_a_blank_is_neither_right_nor_wrong(attempt):
    assert verdict(attempt) == BLANK
    assert not BLANK


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda x: x**2, "That is the square."),
        (lambda x: 2.0001 * x, "Not yet: on one input you have"),
        (lambda x: x * np.nan, "you have nan"),
        (lambda x: x * np.inf, "you have ∞"),
        (lambda x: 2 * x[:, None], "has shape (3, 1), and should have shape (3,)"),
        (lambda x: None, "returned nothing"),
        (lambda x: "six", "Return numbers, not a str."),
        (lambda x: x[7], "raised IndexError: index 7"),
        (lambda: 0, "raised TypeError"),
        (np.ones(3), "Pass the function itself"),
    ],
)
def test_a_wrong_answer_is_told_why(attempt, message):
    found = verdict(attempt)
    assert not found
    assert repr(found).startswith("✗ ")
    assert message in found.message


def test_the_worst_entry_is_quoted():
    fixed = Exercise(lambda rng: (), lambda: [1, 2, 3])
    assert "you have 5 where the answer is 2." in verdict(lambda: [1.1, 5, 3], fixed).message


def test_the_tolerance_follows_the_size_of_the_answer():
    large, small = Exercise(lambda rng: (), lambda: 1e9), Exercise(lambda rng: (), lambda: 1e-6)
    assert verdict(lambda: 1e9 + 1, large)
    assert not verdict(lambda: 0, small)


def test_several_results_are_compared_one_by_one():
    assert verdict(lambda x: [x[:1], x[1:]], ENDS)
    assert "Return 2 values" in verdict(lambda x: x, ENDS).message
    assert "Not yet" in verdict(lambda x: (x[0], -x[1:]), ENDS).message


def test_a_generator_of_results_is_compared_too():
    assert verdict(lambda x: (part for part in (x[0], x[1:])), ENDS)
    assert not verdict(lambda x: (part for part in (x[0], -x[1:])), ENDS)


def test_a_complex_result_is_right_only_if_it_is_real():
    assert verdict(lambda x: 2 * x + 1e-16j)
    assert verdict(lambda x: 2 * x + 1j).message == "Return real numbers."


def test_every_case_is_tried():
    cases = [lambda rng, n=n: (n,) for n in range(TRIALS + 2)]
    assert verdict(lambda n: n, Exercise(cases, abs))
    assert not verdict(lambda n: min(n, TRIALS), Exercise(cases, abs))


def test_a_remembered_answer_fails_on_the_next_input():
    first = 2 * three_numbers(np.random.default_rng(0))[0]
    assert not verdict(lambda x: first)


def test_changing_the_arguments_does_not_change_the_answer():
    assert verdict(lambda x: np.multiply(x, 2, out=x))
    assert not verdict(lambda x: np.multiply(x, 0, out=x))


def test_a_judge_accepts_any_right_result_and_mistakes_are_still_named():
    above = Exercise(
        three_numbers,
        np.max,
        {"That is the least.": np.min},
        judge=lambda result, x: None if result >= x.max() else "Too low.",
    )
    assert verdict(np.sum, above)
    assert verdict(np.mean, above).message == "Too low."
    assert verdict(np.min, above).message == "That is the least."


def test_each_check_draws_new_inputs_and_leaves_the_global_generator_alone():
    seen, state = set(), np.random.get_state()[1].copy()  # noqa: NPY002

    def watched(r, delta):
        seen.add(delta)
        return catalogue()["huber_loss"].answer(r, delta)

    assert check("huber_loss", watched)
    assert check("huber_loss", watched)
    assert len(seen) == 2 * TRIALS
    assert np.array_equal(np.random.get_state()[1], state)  # noqa: NPY002


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean 'huber_loss'"):
        check("hubber_loss", abs)


def test_swapped_arguments_are_explained():
    with pytest.raises(TypeError, match="name of the exercise comes first"):
        check(abs, "huber_loss")

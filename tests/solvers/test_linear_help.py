"""What a user sees of the linear solvers through `help` and `?`."""

import inspect

import pytest

from regwidgets import solvers

CALLS = {
    "least_squares": (),
    "ridge": (1,),
    "lasso": (1,),
    "elastic_net": (1, 0.5),
    "ridge_path": (),
    "lasso_path": (),
    "elastic_net_path": (0.5,),
    "ridge_leave_one_out": (),
}


@pytest.mark.parametrize("name", CALLS)
def test_the_signature_is_short_and_each_parameter_is_described(name):
    solver = getattr(solvers, name)
    signature = inspect.signature(solver)
    assert "numpy._typing" not in str(signature)
    for parameter in signature.parameters:
        assert f"\n{parameter} : " in inspect.getdoc(solver)


@pytest.mark.parametrize("name", CALLS)
def test_the_result_is_of_an_exported_class(name):
    result = getattr(solvers, name)([0, 1, 2], [1, 3, 4], *CALLS[name])
    assert type(result).__name__ in solvers.__all__

"""What the fitting viewers share: test sets, cross-validation, error curves and simulations."""

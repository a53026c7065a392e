"""What the solvers need for accuracy or speed. A student need not read it."""

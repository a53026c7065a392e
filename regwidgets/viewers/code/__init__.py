"""Python source for a viewer: the call that rebuilds it, and the same fit in scikit-learn."""

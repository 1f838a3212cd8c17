"""Times the same work in PyTorch and CuPy, as further baselines for the rows of a run."""

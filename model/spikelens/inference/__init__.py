"""Running a trained network on NumPy and numba."""

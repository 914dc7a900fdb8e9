"""The Experiment and study tabs' computations and figures."""

"""The result of one run, with its energy, explanations, figures and export."""

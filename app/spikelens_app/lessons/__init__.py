"""The lesson: its text, and the questions and figures that each step derives from a run."""

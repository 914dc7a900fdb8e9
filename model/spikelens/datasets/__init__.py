"""Readers of labelled recordings and spike trains."""

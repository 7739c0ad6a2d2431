"""Scoring candidates, for each mention by itself and then for each chain."""

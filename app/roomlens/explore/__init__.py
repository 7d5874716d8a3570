"""Exploring a release by its stored vectors. The commands, the Python API and the web app all call these."""

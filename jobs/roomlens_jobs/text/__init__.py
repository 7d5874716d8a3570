"""Captions and descriptions, in Spark SQL."""

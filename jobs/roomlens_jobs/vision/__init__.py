"""Vectors, rooms and collections: what the stages that look at photos share."""

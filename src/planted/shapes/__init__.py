"""Descriptions of a set that is already significant: whether it is a sphere, its dimension and its positions."""

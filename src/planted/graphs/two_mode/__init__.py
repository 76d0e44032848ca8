"""Rings and hidden geometries in a two-mode table, which is searched as a bipartite graph."""

from planted.graphs.two_mode.plan import detect_in_table as detect_in_table

"""Signed counts of edges, triangles and four-cycles in data less its null mean."""

"""Rival descriptions of a set that is already significant: degrees, blocks, overlapping cliques and a geometry."""

"""Nulls, statistics, searches and recovery for networks."""

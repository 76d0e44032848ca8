"""Samplers that return data and truth."""

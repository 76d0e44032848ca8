"""Formats with a specification of their own."""

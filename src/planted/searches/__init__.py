"""Procedures that turn data into scored candidates. The same one runs on the data and on every null draw."""

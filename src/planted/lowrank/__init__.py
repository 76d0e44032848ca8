"""Preparation and low-rank fits of matrices and tensors."""

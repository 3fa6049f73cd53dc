"""Versions, and the notations for sets of them."""

"""Fixes and rollouts. Nothing else writes to the repository."""

"""Fusion: from score tables to decisions."""

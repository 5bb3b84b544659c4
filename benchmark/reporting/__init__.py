"""Reporting: from the tables of results to what people read."""

"""Fetching a corpus from its makers: `transfer` moves bytes, `archives` unpacks them, and `job` runs the whole."""

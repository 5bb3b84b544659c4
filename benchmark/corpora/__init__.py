"""Corpora: from a name, a folder or a CSV file to a manifest, and from a manifest row to audio."""

"""Protocols: from YAML and a manifest to folds, systems and trials. No audio is read here."""

"""Shahin's listening test: a blind sample of a run's clips for people, whose answers are scored beside the systems."""

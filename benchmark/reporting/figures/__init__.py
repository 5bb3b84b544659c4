"""The kinds of figure. Each takes plain numbers and returns a Drawing."""

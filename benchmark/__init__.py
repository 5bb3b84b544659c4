"""A benchmark for closed-set speaker identification on emotional and whispered speech."""

__version__ = "0.1.0"

"""The sections of a run's report. Each is a function from a RunView to blocks of a document."""

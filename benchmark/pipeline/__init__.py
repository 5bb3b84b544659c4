"""The run: it plans, sends the stages to workers through the cache, and gathers the results."""

"""Analysis: from decisions to per-speaker accuracy, and from that to statistics. The speaker is the unit."""

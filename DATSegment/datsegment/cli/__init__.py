"""The `datsegment` command."""

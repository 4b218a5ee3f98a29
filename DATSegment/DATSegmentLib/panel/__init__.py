"""Qt widgets and the worker's client. No image arithmetic."""

"""Fine-tuning a model on a few corrected cases."""

"""Training data for the task `lesions`."""

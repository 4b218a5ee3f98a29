"""What a person does with a result: move its borders, and keep it for training."""

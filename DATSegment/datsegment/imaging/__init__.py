"""Reading, writing and resampling of images, and checks on input."""

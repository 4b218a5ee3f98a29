"""Files in, files out: one case or thousands, here or on a cluster."""

"""Views, batches and augmentation for the `cine` task."""

"""Views, batches and augmentation for the `organs` task."""

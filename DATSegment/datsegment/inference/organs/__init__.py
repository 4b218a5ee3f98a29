"""The `organs` task: organs of the trunk in CT."""

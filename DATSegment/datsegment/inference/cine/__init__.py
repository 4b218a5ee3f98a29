"""The `cine` task: short-axis stacks of the heart."""

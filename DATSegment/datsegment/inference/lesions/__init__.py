"""The pipeline of the task `lesions`: tumours in a breast DCE-MRI."""

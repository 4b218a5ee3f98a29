"""The DATSegment engine: segmentation of CT and MRI, with no Slicer and no Qt."""

__version__ = "0.1.0"

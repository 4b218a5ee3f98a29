"""DICOM as hospitals export it. No message quotes a path or free text: they may name a patient."""

import warnings

# pydicom's warnings quote the header.
warnings.filterwarnings("ignore", module="pydicom|highdicom")

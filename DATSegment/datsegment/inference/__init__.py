"""From a scan and a model folder to labels on the scan's grid."""

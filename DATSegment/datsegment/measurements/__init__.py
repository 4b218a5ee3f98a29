"""Volumes, cardiac function and accuracy metrics."""

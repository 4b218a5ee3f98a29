"""PyTorch definitions of the networks; docs/networks.md holds the choices made."""

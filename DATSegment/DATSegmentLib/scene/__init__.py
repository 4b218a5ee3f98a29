"""MRML nodes to and from the engine's types. No Qt."""

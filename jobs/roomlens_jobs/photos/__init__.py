"""Getting the bytes of photos."""

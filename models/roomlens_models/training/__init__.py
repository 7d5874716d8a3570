"""One training loop, for the heads alone or a whole network, on any number of ranks."""

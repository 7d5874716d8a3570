"""The networks, in backend-neutral Keras. Each is built around the weights of its published checkpoint."""

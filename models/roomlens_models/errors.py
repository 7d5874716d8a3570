class ModelError(Exception):
    """A model cannot be found, loaded or trained. The message says what to do."""

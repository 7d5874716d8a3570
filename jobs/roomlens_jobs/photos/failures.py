"""Why a photo's bytes could not be had."""


class PhotoFailure(Exception):
    def __init__(self, message: str, *, passing: bool = False) -> None:
        super().__init__(message)
        self.passing = passing  # so the next run tries again


def too_large(limit: int) -> PhotoFailure:
    return PhotoFailure(f"larger than {limit:,} bytes (photos.max_bytes)")

"""The one decoder: from a file's bytes to an upright sRGB picture, for training and scoring alike."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO

import pi_heif
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

THUMBNAIL_SIDE = 400
MAX_PIXELS = 210_000_000  # phones take 200 million
SIGNATURE_BYTES = 32

# Pillow knows dozens more, some by starting another program. Photos come from third parties, so only these are tried.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF")
_TURN_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS = (5, 6, 7, 8)

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # `decode` has its own limit, which a setting can move


class UnreadablePhotoError(Exception):
    """The bytes are not a whole picture in a known format. The message says why."""


@dataclass(frozen=True)
class Picture:
    image: Image.Image  # upright, RGB, in sRGB, and no larger than was asked
    width: int  # of the original, upright
    height: int


def decode(content: bytes, longest_side: int = THUMBNAIL_SIDE, max_pixels: int = MAX_PIXELS) -> Picture:
    try:
        return _decode(content, longest_side, max_pixels)
    except UnreadablePhotoError:
        raise
    except UnidentifiedImageError as error:
        raise UnreadablePhotoError(_what_it_is_instead(content)) from error
    except Exception as error:  # each codec has its own errors for damaged data
        raise UnreadablePhotoError(f"damaged image: {error}") from error


def starts_like_a_photo(start: bytes) -> bool:
    """Whether a file's first `SIGNATURE_BYTES` are those of a format that `decode` knows."""
    Image.init()
    return any(accepts(start) is True for name in _FORMATS if (accepts := Image.OPEN[name][1]))


def encode_thumbnail(image: Image.Image) -> bytes:
    content = BytesIO()
    image.save(content, "JPEG", quality=88, comment=b"")
    return content.getvalue()


def _decode(content: bytes, longest_side: int, max_pixels: int) -> Picture:
    file = Image.open(BytesIO(content), formats=_FORMATS)
    width, height = file.size
    if width * height > max_pixels:
        raise UnreadablePhotoError(f"too many pixels: {width} x {height}, and the limit is {max_pixels:,}")
    scale = min(longest_side / max(width, height), 1)
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    reduced = file.draft(None, size)  # a JPEG is decoded at a half, a quarter or an eighth of its size
    file.load()
    image = _opaque(file).resize(size, Image.Resampling.BICUBIC, box=reduced and reduced[1], reducing_gap=2)
    image = _in_srgb(image, file.info.get("icc_profile"))
    orientation = _orientation(file)
    if orientation in _TURN_UPRIGHT:
        image = image.transpose(_TURN_UPRIGHT[orientation])
    return Picture(image, height, width) if orientation in _SIDEWAYS else Picture(image, width, height)


def _orientation(file: Image.Image) -> int:
    with suppress(Exception):  # damaged metadata is no reason to lose the picture
        return int(file.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


def _opaque(image: Image.Image) -> Image.Image:
    """Eight bits a channel, and on white where it was transparent, as a browser shows it."""
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda level: level / 257).convert("L")
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    return image if image.mode in ("RGB", "L", "CMYK") else image.convert("RGB")


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile and (transform := _transform_to_srgb(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=32)
def _transform_to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where the profile is sRGB already, or is damaged and so ignored, as browsers do."""
    with suppress(OSError, ImageCms.PyCMSError):
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        if "sRGB" not in ImageCms.getProfileDescription(source):
            return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    return None


def _what_it_is_instead(content: bytes) -> str:
    if not content:
        return "empty file"
    if content[:200].lstrip().startswith(b"<"):
        return "not an image: it is HTML or XML"
    return "not an image: it is not a JPEG, PNG, WebP, AVIF, HEIC, TIFF, GIF or BMP that can be read"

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


def photo_format(content: bytes) -> str | None:
    """The format that a file's first `SIGNATURE_BYTES` announce, if `decode` knows it."""
    Image.init()
    start = content[:SIGNATURE_BYTES]
    return next((name for name in _FORMATS if (accepts := Image.OPEN[name][1]) and accepts(start) is True), None)


def encode_thumbnail(image: Image.Image) -> bytes:
    content = BytesIO()
    image.save(content, "JPEG", quality=88, comment=b"")
    return content.getvalue()


def _decode(content: bytes, longest_side: int, max_pixels: int) -> Picture:
    is_jpeg = content.startswith(b"\xff\xd8")
    # Some cameras omit the end marker. The padding lets the decoder read ahead, and a cut file still fails.
    file = Image.open(BytesIO(content + bytes(16) if is_jpeg else content), formats=_FORMATS)
    width, height = file.size
    limit = max_pixels if is_jpeg else max_pixels // 3  # other formats are decoded at their full size
    if width * height > limit:
        raise UnreadablePhotoError(f"too many pixels: {width} x {height}, and the limit for {file.format} is {limit:,}")
    scale = min(longest_side / max(width, height), 1)
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    reduced = file.draft(None, size)  # a JPEG is decoded at a half, a quarter or an eighth of its size
    file.load()
    image = _eight_bit(file).resize(size, Image.Resampling.HAMMING, box=reduced and reduced[1], reducing_gap=2)
    if image.mode == "RGBA":  # on white, as a browser shows it
        image = Image.alpha_composite(Image.new("RGBA", size, "white"), image).convert("RGB")
    image = _in_srgb(image, file.info.get("icc_profile"))
    orientation = _orientation(file)
    if orientation in _TURN_UPRIGHT:
        image = image.transpose(_TURN_UPRIGHT[orientation])
    return Picture(image, height, width) if orientation in _SIDEWAYS else Picture(image, width, height)


def _orientation(file: Image.Image) -> int:
    with suppress(Exception):  # damaged metadata is no reason to lose the picture
        return int(file.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode in ("I", "F"):
        raise UnreadablePhotoError("signed, 32-bit or floating-point samples, which do not say what white is")
    if image.mode.startswith("I;16"):
        return image.convert("I").point(lambda level: level / 257).convert("L")
    mode = "RGBA" if image.has_transparency_data else image.mode if image.mode in ("L", "CMYK") else "RGB"
    return image if image.mode == mode else image.convert(mode)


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
    if name := photo_format(content):
        return f"a {name} file that is damaged, or of a rare kind such as 12-bit JPEG or 16-bit CMYK"
    return "not an image: it is not JPEG, PNG, WebP, AVIF, HEIC, TIFF, GIF or BMP"

import csv
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps

from roomlens_models.decoding import UnreadablePhotoError, decode, encode_thumbnail

RED, BLUE = (200, 30, 30), (30, 30, 200)


def saved(image, format="JPEG", **options):
    content = BytesIO()
    image.save(content, format, **options)
    return content.getvalue()


def red_corner(size=(900, 600)):
    image = Image.new("RGB", size, BLUE)
    image.paste(RED, (0, 0, size[0] // 2, size[1] // 2))
    return image


def difference(one, other):
    return np.abs(np.asarray(one, float) - np.asarray(other.resize(one.size), float)).mean()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "GIF", "BMP"])
def test_each_format_gives_a_small_rgb_picture_and_the_original_size(format):
    picture = decode(saved(red_corner(), format))
    assert (picture.width, picture.height, picture.image.size, picture.image.mode) == (900, 600, (400, 267), "RGB")
    assert difference(picture.image, red_corner()) < 4


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pictures_are_turned_upright(format, orientation):
    stored = red_corner()
    stored.getexif()[ExifTags.Base.Orientation] = orientation
    upright = ImageOps.exif_transpose(stored)
    picture = decode(saved(red_corner(), format, exif=stored.getexif()))
    assert (picture.width, picture.height) == upright.size
    assert difference(picture.image, upright) < 4


def test_transparency_is_shown_on_white_and_sixteen_bits_are_scaled():
    assert decode(saved(Image.new("RGBA", (800, 800)), "PNG")).image.getpixel((9, 9)) == (255, 255, 255)
    assert decode(saved(Image.new("I;16", (8, 8), 257 * 100), "PNG")).image.getpixel((0, 0)) == (100, 100, 100)


def test_a_jpeg_without_its_end_marker_is_whole():
    content = saved(red_corner())
    assert decode(content[:-2]).image.tobytes() == decode(content).image.tobytes()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty file"),
        (b" <!doctype html><p>Not found", "HTML"),
        (b"%PDF-1.7", "not an image"),
        (saved(red_corner())[:3000], "truncated"),
        (saved(Image.new("F", (8, 8)), "TIFF"), "floating-point"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_whole_picture_is_refused_with_its_reason(content, reason):
    with pytest.raises(UnreadablePhotoError, match=reason):
        decode(content)


def test_too_many_pixels_are_refused_from_the_header_alone():
    with pytest.raises(UnreadablePhotoError, match="too many pixels: 9000 x 9000"):
        decode(saved(Image.new("1", (9000, 9000)), "PNG")[:100])


@given(st.sampled_from(["JPEG", "PNG", "WEBP", "GIF", "BMP"]), st.integers(0, 400), st.binary(max_size=8))
def test_damage_gives_a_picture_or_a_reason(format, at, noise):
    content = saved(red_corner((60, 40)), format)
    try:
        picture = decode(content[:at] + noise + content[at + len(noise) :], max_pixels=10**6)
    except UnreadablePhotoError:
        return
    assert picture.image.mode == "RGB"


def test_a_thumbnail_has_no_metadata():
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "private"
    original = saved(red_corner((300, 200)), exif=exif, comment="private", xmp=b"private")
    assert b"private" not in encode_thumbnail(decode(original).image)


def test_public_test_images_have_their_upright_size(reference_data):
    refused = []
    for row in csv.DictReader((reference_data / "formats/formats.csv").read_text().splitlines()):
        try:
            picture = decode((reference_data / "formats" / row["file"]).read_bytes())
        except UnreadablePhotoError:
            refused.append(row["file"])
        else:
            assert (picture.width, picture.height) == (int(row["upright_width"]), int(row["upright_height"])), row
    assert set(refused) <= {"testorig12.jpg", "hpredict_cmyk.tiff"}


def test_one_photo_saved_in_many_ways_looks_the_same(reference_data):
    plain = decode((reference_data / "awkward/orient1.jpg").read_bytes()).image
    for file in (reference_data / "awkward").iterdir():
        if file.name.startswith("BAD_"):
            with pytest.raises(UnreadablePhotoError):
                decode(file.read_bytes())
        else:
            expected = plain.convert("L").convert("RGB") if file.stem == "gray" else plain
            tolerance = 2 if file.suffix == ".jpg" else 4.5  # p3.jpg is 4.8 off if its profile is ignored
            assert difference(decode(file.read_bytes()).image, expected) < tolerance, file

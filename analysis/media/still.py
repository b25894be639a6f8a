"""Photographs and single JPEG frames, as upright RGB."""

from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from analysis.errors import MienError

STILL_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp", ".avif", ".pgm", ".ppm", ".heic", ".heif"}
)  # HEIC is listed so that a phone's photographs are refused by name rather than passed over
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "AVIF", "PPM")
_NOT_WHOLE = "The picture is not a whole JPEG."


def read_still(source: Path | BinaryIO) -> NDArray[np.uint8]:
    """Return a picture file's pixels. Pillow's own limit, about 179 million pixels, bounds the size."""
    try:
        with Image.open(source, formats=_FORMATS) as image:
            upright = ImageOps.exif_transpose(image)
    except UnidentifiedImageError:
        raise MienError("This is not a picture that Mien reads (JPEG, PNG, TIFF, BMP, WebP, AVIF or PGM).") from None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise MienError(f"The picture cannot be read: {error}") from error
    if upright.mode == "F":
        raise MienError("The picture holds floating-point values, whose white is not known. Save it with 8 or 16 bits.")
    if upright.mode.startswith("I"):  # Pillow would clip 16-bit grey at 255 rather than scale it
        upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
    return np.asarray(upright.convert("RGB"))


def decode_jpeg(jpeg: bytes, width_px: int, height_px: int) -> NDArray[np.uint8]:
    """Return the pixels of a JPEG of known size. One that claims another size is refused before it is decoded."""
    try:
        with Image.open(BytesIO(jpeg), formats=["JPEG"]) as header:
            if header.size != (width_px, height_px):
                raise MienError(
                    f"The JPEG claims to be {header.width} by {header.height} pixels, not {width_px} by {height_px}."
                )
    except Image.DecompressionBombError:
        raise MienError(f"The JPEG claims a huge size, not {width_px} by {height_px} pixels.") from None
    except OSError:
        raise MienError(_NOT_WHOLE) from None
    # Pillow would copy the pixels twice, and hold up the other threads meanwhile.
    pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
    if pixels is None:
        raise MienError(_NOT_WHOLE)
    return np.asarray(pixels, np.uint8)

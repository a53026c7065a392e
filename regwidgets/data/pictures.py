"""Pictures as people see them: upright, on white, and no larger than a screen needs."""

import os
import struct
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

LONGEST_SIDE = 512
MAX_PIXELS = 64_000_000

# What sets a picture upright, for each value of the EXIF orientation tag.
_TRANSPOSES = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

Pixels = NDArray[Any]
Size = tuple[int, int]  # rows and columns


def from_file(file: str | os.PathLike[str] | IO[bytes]) -> tuple[Pixels, Size]:
    """The pixels, grey or m×n×3, and the picture's size before it was shrunk."""
    name = repr(os.fspath(file)) if isinstance(file, str | os.PathLike) else "That file"
    try:
        with Image.open(file) as image:
            size = checked_size(image.height, image.width)
            image.draft(None, (2 * LONGEST_SIDE, 2 * LONGEST_SIDE))  # a JPEG decodes smaller
            pixels, shown = from_image(image)
    except FileNotFoundError:
        raise FileNotFoundError(
            f"There is no file {name} (looking from {os.getcwd()}). Check the path; a picture "
            "on the web must be saved first."
        ) from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_large("has far more") from None
    except (OSError, SyntaxError) as error:
        reason = "" if isinstance(error, UnidentifiedImageError) else f" ({error})"
        raise ValueError(
            f"{name} cannot be read as a picture{reason}. Save a picture as PNG or JPEG; "
            "read a table first, as with pandas.read_csv."
        ) from None
    turned = (shown[0] > shown[1]) != (size[0] > size[1])
    return pixels, (size[1], size[0]) if turned else size


def from_image(image: Image.Image) -> tuple[Pixels, Size]:
    checked_size(image.height, image.width)
    image = _upright(image)
    if image.mode[0] in "IF":  # 16 or 32 bits, which converting would clip
        return from_array(np.asarray(image))
    size = (image.height, image.width)
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    if not image.has_transparency_data:
        return np.asarray(_shrunk(image if image.mode == mode else image.convert(mode))), size
    image = _shrunk(image.convert(f"{mode}A"))
    paper = Image.new(mode, image.size, "white")
    paper.paste(image.convert(mode), mask=image.getchannel("A"))
    return np.asarray(paper), size


def from_array(array: Pixels) -> tuple[Pixels, Size]:
    """From m×n values, or m×n×c: grey, grey and alpha, colour, or colour and alpha."""
    size = checked_size(*array.shape[:2])
    planes = np.atleast_3d(array)
    channels = planes.shape[2]
    if channels > 4:
        raise ValueError(
            f"A has shape {array.shape}, but a picture is rows × columns × 3 colours. "
            "If the colours come first, pass np.moveaxis(A, 0, -1)."
        )
    if array.dtype == np.uint8:
        return from_image(Image.fromarray(planes[..., 0] if channels == 1 else planes))
    colours = [planes[..., c] for c in range(1 if channels < 3 else 3)]
    if channels in (2, 4):
        white = value_range(planes)[1]
        opacity = np.clip(planes[..., -1] / (white if planes[..., -1].max() > 1 else 1), 0, 1)
        colours = [white + (plane - white) * opacity for plane in colours]
    if max(size) > LONGEST_SIDE:
        colours = [np.asarray(_shrunk(Image.fromarray(c.astype(np.float32)))) for c in colours]
    return colours[0] if len(colours) == 1 else np.dstack(colours), size


def value_range(pixels: Pixels) -> tuple[float, float]:
    """The values of black and white: 0 and 1, 255 or 65,535 if one suits, or else the extremes."""
    if pixels.dtype == np.uint8:
        return 0.0, 255.0
    low, high = float(pixels.min()), float(pixels.max())
    usual = (white for white in (1.0, 255.0, 65535.0) if white / 16 < high <= 1.25 * white)
    white = next(usual, high if high > 0 else 1.0)
    return low if low < -white / 4 else 0.0, white


def _upright(image: Image.Image) -> Image.Image:
    """Pillow's `exif_transpose` also writes the other tags back, and fails if one is malformed."""
    image.load()  # a TIFF turns itself as it loads, and drops the tag
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, ValueError, struct.error):  # the block of tags is itself unreadable
        return image
    return image.transpose(_TRANSPOSES[orientation]) if orientation in _TRANSPOSES else image


def _shrunk(image: Image.Image) -> Image.Image:
    scale = LONGEST_SIDE / max(image.size)
    if scale >= 1:
        return image
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    return image.resize(size, Image.Resampling.HAMMING, reducing_gap=3)


def checked_size(rows: int, columns: int) -> Size:
    if rows * columns > MAX_PIXELS:
        raise _too_large(f"is {rows:,} × {columns:,}")
    if not rows * columns:
        raise ValueError("The picture is empty. Pass one with at least one pixel.")
    return rows, columns


def _too_large(has: str) -> ValueError:
    return ValueError(
        f"A picture may have at most {MAX_PIXELS // 10**6} million pixels, and this one {has}. "
        "Save a smaller copy, or sample an array as in A[::4, ::4]."
    )

import io
import struct

import numpy as np
import pandas as pd
import polars as pl
import pytest
from PIL import Image, ImageOps

from regwidgets.data import pictures
from regwidgets.data.matrices import read_matrix


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    file.seek(0)
    return file


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("opened", [False, True])
def test_a_phone_photograph_is_turned_upright(format, opened):
    image, exif = Image.new("RGB", (4, 2), "white"), Image.Exif()
    exif[0x0112] = 6
    file = saved(image, format, exif=exif)
    matrix = read_matrix(Image.open(file) if opened else file)
    assert (matrix.shape, matrix.note) == ((4, 2), "4 × 2 pixels")


@pytest.mark.parametrize(
    "source",
    [
        saved(Image.new("RGBA", (2, 2), (0, 0, 0, 0))),
        saved(Image.new("LA", (2, 2), (0, 0))),
        saved(Image.new("P", (2, 2), 0), "GIF", transparency=0),
        saved(Image.new("RGB", (2, 2), "black"), transparency=(0, 0, 0)),
        saved(Image.new("L", (2, 2), 0), transparency=0),
        np.zeros((2, 2, 4), np.uint8),
        np.zeros((2, 2, 4)),
        np.zeros((2, 2, 2), np.uint16),
    ],
)
def test_transparent_is_white(source):
    matrix = read_matrix(source)
    assert (matrix.values == matrix.black_and_white[1]).all()


@pytest.mark.parametrize(
    ("mode", "format"), [("P", "PNG"), ("CMYK", "TIFF"), ("RGBA", "PNG"), ("RGB", "BMP")]
)
def test_colour_modes_give_the_same_colours(mode, format):
    image = Image.new("RGB", (3, 2), (255, 102, 0)).convert(mode)
    assert read_matrix(saved(image, format)).values[1, 2].tolist() == [255, 102, 0]


def test_one_bit_and_sixteen_bit_files_keep_their_levels():
    bits = read_matrix(saved(Image.fromarray(np.eye(2, dtype=bool))))
    assert bits.values.tolist() == [[255, 0], [0, 255]]
    levels = np.array([[0, 300], [30_000, 60_000]], np.uint16)
    deep = read_matrix(saved(Image.fromarray(levels)))
    assert (deep.values.tolist(), deep.black_and_white) == (levels.tolist(), (0, 65535))


@pytest.mark.parametrize(("top", "white"), [(0.8, 1), (1.02, 1), (200, 255), (4000, 4000)])
def test_float_pictures_keep_their_units(top, white):
    array = np.linspace(0, top, 12).reshape(2, 2, 3)
    matrix = read_matrix(array)
    assert (matrix.values.tolist(), matrix.black_and_white) == (array.tolist(), (0, white))


@pytest.mark.parametrize("kind", ["jpeg", "bytes", "floats"])
def test_a_large_photograph_is_shrunk_and_says_so(kind):
    array = np.zeros((2400, 1200, 3), np.uint8)
    array[:1200] = 200
    source = {"jpeg": saved(Image.fromarray(array), "JPEG"), "bytes": array, "floats": array / 1}
    matrix = read_matrix(source[kind])
    assert matrix.note == "shrunk from 2,400 × 1,200 to 512 × 256 pixels"
    np.testing.assert_allclose(matrix.values[[100, 400], 9, 0], [200, 0], atol=1)


def test_a_plain_matrix_is_never_resized():
    array = np.ones((600, 900), np.uint8)
    assert read_matrix(array).shape == (600, 900)
    assert read_matrix(array, picture=True).shape == (341, 512)


def test_the_users_image_is_left_as_it_was():
    image = Image.open(saved(Image.new("RGB", (2400, 2400)), "JPEG"))
    read_matrix(image)
    assert image.size == (2400, 2400)


def test_a_frame_keeps_its_numbers_and_labels():
    data = {"who": ["Ann", "Bo", "Cy"], "a": [1, None, 3], "<b>": [True, False, False]}
    for frame in (pd.DataFrame(data), pd.DataFrame(data).set_index("who"), pl.LazyFrame(data)):
        matrix = read_matrix(frame)
        assert matrix.values.tolist() == [[1, 1], [3, 0]]
        assert (matrix.row_labels, matrix.column_labels) == (("Ann", "Cy"), ("a", "<b>"))
        assert matrix.note.startswith("1 row with missing values left out")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([[1, np.nan], [0, 1]], r"A\[0, 1\] is nan"),
        ([[1, 2], [None, 1]], r"A\[1, 0\] is nan"),
        (np.ma.masked_equal([[1, 2], [3, 4]], 4), r"A\[1, 1\] is nan"),
        (np.full((2, 2, 3), np.inf), r"A\[0, 0, 0\] is inf"),
        (pd.DataFrame({"a": [1, np.inf]}), r"A\[1, 0\] is inf"),
        (pd.DataFrame({"a": ["3,5", "4,1"]}), "'3,5'"),
        (pd.DataFrame({"a": ["x", "y"]}), "no numbers"),
        ([[1j, 0], [0, 1]], "real numbers"),
        ([["a", "b"]], "real numbers"),
        ([1, 2, 3], r"shape \(3,\)"),
        (np.ones((0, 3)), r"shape \(0, 3\)"),
        (np.ones((3, 8, 8)), "moveaxis"),
        (np.broadcast_to(1.0, (10**5, 10**5)), "at most 4,000,000 cells"),
        (np.broadcast_to(1.0, (10**5, 10**5, 3)), "at most 64 million pixels"),
        (io.BytesIO(b"a,b\n1,2\n"), "cannot be read as a picture"),
        (io.BytesIO(saved(Image.linear_gradient("L")).read(200)), "truncated"),
    ],
)
def test_refusals_name_the_cause(source, message):
    with pytest.raises(ValueError, match=message):
        read_matrix(source)


@pytest.mark.parametrize("side", [8_100, 10_000, 14_000])
def test_a_huge_file_is_refused_from_its_header(side):
    assert side * side > pictures.MAX_PIXELS
    with pytest.raises(ValueError, match="at most 64 million pixels"):
        read_matrix(io.BytesIO(f"P5 {side} {side} 255 ".encode()))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"cat\.png"):
        read_matrix(tmp_path / "cat.png")


@pytest.mark.parametrize("orientation", range(10))
@pytest.mark.parametrize(
    "odd_tag",
    [(0x011A, 2, 4, b"abc"), (0x0131, 11, 1, b"\0\0\x80?"), (0x0128, 9, 1, b"\xff" * 4)],
    ids=["text for a fraction", "a float for text", "negative"],
)
def test_only_the_orientation_tag_matters(orientation, odd_tag):
    image = Image.fromarray(np.arange(0, 240, 10, dtype=np.uint8).reshape(4, 6))
    turn = struct.pack("<HHII", 0x0112, 3, 1, orientation)

    def photograph(*tags):
        header = b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(tags))
        return saved(image, "JPEG", exif=header + b"".join(tags) + bytes(4))

    upright = np.asarray(ImageOps.exif_transpose(Image.open(photograph(turn))))
    odd = photograph(turn, struct.pack("<HHI4s", *odd_tag))
    np.testing.assert_array_equal(read_matrix(odd).values, upright)


def test_unreadable_tags_leave_the_picture_as_it_is():
    assert read_matrix(saved(Image.new("L", (4, 2)), exif=b"Exif\0\0nonsense")).shape == (2, 4)


def test_what_was_left_out_does_not_include_a_pictures_size():
    matrix = read_matrix({"a": [3, 1, None], "b": [5, 9, 2]})
    assert matrix.left_out == "1 row with missing values left out"
    assert read_matrix(np.zeros((4, 2, 3))).left_out == ""

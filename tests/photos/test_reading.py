import numpy as np
import pytest
from PIL import Image

from dissim import InputError, load, load_builtin
from dissim.datasets.groups import copy_sets
from dissim.datasets.store import open_store, save
from dissim.io.photos import are_photos
from tests.model.shapes import silhouettes
from tests.photos.samples import photos, saved

DIGITS = np.array(load_builtin("digits", classes=[3, 8], per_class=20).objects)
SHAPES = np.array(silhouettes(3, 10)[0])
RNG = np.random.default_rng(0)


def painted(masks, colours, paper=255):
    return np.where(masks[..., None] > 127, np.reshape(colours, (-1, 1, 1, 3)), paper).astype("u1")


@pytest.mark.parametrize(
    ("images", "expected"),
    [
        (DIGITS, False),
        (SHAPES, False),
        (RNG.normal(200 - 0.6 * DIGITS, 12), False),
        ((1 - DIGITS / 400) * np.linspace(170, 240, 63), False),
        (painted(SHAPES, [200, 30, 30]), False),
        (
            painted(np.pad(DIGITS, [(0, 0), (20, 20), (20, 20)]), RNG.integers(0, 200, (40, 3))),
            False,
        ),
        (painted(SHAPES, RNG.integers(0, 200, (30, 3))), True),
        (photos(9)[0], True),
        (photos(9, grey=True)[0], True),
    ],
    ids=["digits", "shapes", "grain", "shade", "red", "pens", "paints", "colour", "grey"],
)
def test_photographs_are_told_from_drawings(images, expected):
    assert are_photos(images) == expected


@pytest.mark.parametrize("grey", [False, True])
def test_tones_are_kept_in_files_in_arrays_and_in_the_store(tmp_path, grey):
    images, labels = photos(6, grey=grey)
    np.savez(tmp_path / "a.npz", images=images, labels=labels)
    from_files = load(saved(tmp_path / "f", images, labels))
    save(from_files, tmp_path / "store")
    order = np.argsort(labels, kind="stable")
    for data in from_files, open_store(tmp_path / "store"):
        assert data.kind == "photos"
        assert np.array_equal(data.objects[:], np.array(images)[order])
    assert np.array_equal(load(tmp_path / "a.npz").objects, images)
    assert "--kind images" in from_files.notes[0]


def test_the_kind_or_the_ink_can_be_set(tmp_path):
    folder = saved(tmp_path / "p", *photos(6))
    assert load(folder, kind="images").kind == load(folder, ink="dark").kind == "images"
    drawn = load(saved(tmp_path / "d", 255 - SHAPES, np.arange(30) % 3), kind="photos")
    assert np.array_equal(drawn.objects[0], 255 - SHAPES[0])


def test_rows_of_pixels_may_be_photographs(tmp_path):
    images, labels = photos(6, grey=True)
    np.savez(tmp_path / "rows.npz", X=np.reshape(images, (6, -1)), y=labels)
    assert np.array_equal(load(tmp_path / "rows.npz", image_shape=(40, 50)).objects, images)


def test_deep_tones_are_scaled_alike_in_all_images_and_in_new_ones(tmp_path):
    images, labels = photos(6, grey=True)
    images[0][0, 0] = 255
    data = load(saved(tmp_path / "a", [each * np.uint16(16) for each in images], labels, "tif"))
    assert data.reading["tones"] == [0, 4080]
    dim = saved(tmp_path / "b", [images[1] * np.uint16(8)], [0], "tif")
    assert np.allclose(
        load(dim, labelled=False, **data.reading).objects[0], images[1] / 2, atol=0.5
    )


def test_a_large_photograph_is_turned_upright_reduced_and_laid_on_white(tmp_path):
    image, exif = Image.fromarray(photos(1, shape=(600, 900))[0][0]), Image.Exif()
    exif[0x0112] = 6
    image.save(tmp_path / "turned.jpg", exif=exif)
    image.putalpha(0)
    image.save(tmp_path / "clear.png")
    clear, turned = load(tmp_path, labelled=False, kind="photos").objects
    assert (turned.shape, clear.shape, clear.min()) == ((224, 149, 3), (149, 224, 3), 255)


def test_a_damaged_file_is_named_or_skipped(tmp_path):
    folder = saved(tmp_path, *photos(6))
    (folder / "0" / "000.png").write_bytes(b"nothing")
    with pytest.raises(InputError, match=r"000\.png"):
        load(folder)
    data = load(folder, labelled=False, skip_faults=True)
    assert (data.kind, list(data.faults)) == ("photos", [0])


def test_a_compressed_copy_is_a_copy_and_another_colour_is_not(tmp_path):
    images, labels = photos(30, shape=(80, 80))
    folder = saved(tmp_path, [*images, images[0][..., ::-1]], [*labels, 2])
    Image.fromarray(images[0]).save(folder / "0" / "copy.jpg", quality=90)
    data = load(folder)
    sets = copy_sets(data)
    assert data.names[np.bincount(sets)[sets] > 1].tolist() == ["0/000.png", "0/copy.jpg"]

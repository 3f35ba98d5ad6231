import gzip
import io
import os
import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from dissim import InputError, load
from dissim.datasets import limits
from dissim.io.fingerprint import fingerprint
from dissim.io.sources import RESULTS_MARK

INK = np.zeros((24, 17), np.uint8)
INK[3:20, 4:7] = INK[3:6, 4:14] = INK[10:12, 4:11] = 255
SHADED = np.where(INK, np.linspace(255, 40, INK.size).reshape(INK.shape), 0).astype(np.uint8)
SHADED[3, 4] = 255
TREE = {"a/1.png": INK, "a/2.PNG": INK.T, "b é/=3.bmp": INK[::-1], "b é/$4 {x}.Gif": INK[:, ::-1]}
NAMES = sorted(TREE)


def coloured(ink, paper):
    return Image.fromarray(np.where(INK[..., None], ink, paper).astype(np.uint8))


def saved(path, image, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(path, **options)
    return path


def read(path, **options):
    return load(path, labelled=False, **options).objects[0]


@pytest.fixture
def folder(tmp_path):
    for name, image in TREE.items():
        saved(tmp_path / "shapes" / name, 255 - image)
    return tmp_path / "shapes"


def assert_is_tree(data):
    assert data.kind == "images"
    assert data.names.tolist() == NAMES
    assert data.labels.tolist() == ["a", "a", "b é", "b é"]
    assert [image.tolist() for image in data.objects] == [TREE[name].tolist() for name in NAMES]


@pytest.mark.parametrize("tones", [INK, 255 - INK], ids=["light", "dark"])
@pytest.mark.parametrize(
    ("suffix", "mode"),
    [
        *((suffix, mode) for suffix in ("png", "TIF", "bmp") for mode in ("1", "L", "P", "RGB")),
        *[("png", "RGBA"), ("png", "LA"), ("tiff", "CMYK"), ("tiff", "F"), ("tiff", "I")],
        *[("gif", "P"), ("gif", "1"), ("pbm", "1"), ("pgm", "L"), ("ppm", "RGB")],
    ],
)
def test_every_encoding_gives_the_same_ink(tmp_path, tones, suffix, mode):
    path = saved(tmp_path / f"f.{suffix}", Image.fromarray(tones).convert(mode))
    assert np.array_equal(read(path), INK)


@pytest.mark.parametrize(
    ("name", "image", "expected"),
    [
        ("grey.png", 255 - SHADED, SHADED),
        ("deep.png", (255 - SHADED).astype(np.uint16) * 257, SHADED),
        ("deep.pgm", SHADED.astype(np.uint16) * 257, SHADED),
        ("twelve bits.tif", SHADED.astype(np.uint16) * 16, SHADED),
        ("mask.png", INK // 255, INK),
        ("yellow.png", coloured((255, 255, 0), (255, 255, 255)), INK),
        ("chalk.png", coloured((230, 230, 230), (20, 80, 20)), INK),
        ("black.png", coloured((0, 0, 0, 255), (0, 0, 0, 0)), INK),
        ("white.png", coloured((255, 255, 255, 255), (255, 255, 255, 0)), INK),
        ("soft.png", np.dstack([0 * INK, SHADED]), SHADED),
    ],
)
def test_depths_colours_and_transparency(tmp_path, name, image, expected):
    assert np.array_equal(read(saved(tmp_path / name, image)), expected)


@pytest.mark.parametrize("suffix", ["gif", "png"])
def test_a_transparent_colour(tmp_path, suffix):
    image = Image.fromarray(255 - SHADED)
    assert np.array_equal(read(saved(tmp_path / f"f.{suffix}", image, transparency=255)), SHADED)


@pytest.mark.parametrize(
    ("name", "image", "options"),
    [
        ("palette.png", coloured((0, 0, 90, 255), (0, 0, 0, 0)).quantize(), {}),
        ("palette.gif", coloured((0, 0, 0, 255), (0, 0, 0, 0)), {}),
        ("keyed.png", coloured((0, 0, 0), (9, 9, 9)), {"transparency": (9, 9, 9)}),
        ("keyed bits.png", Image.fromarray(INK > 0), {"transparency": 0}),
        ("alpha.tif", coloured((255, 0, 0, 255), (255, 0, 0, 0)), {}),
        ("fax.tif", Image.fromarray(INK == 0), {"compression": "group4"}),
        ("lossless.webp", 255 - INK, {"lossless": True}),
        ("misnamed.jpg", INK, {"format": "PNG"}),
    ],
)
def test_rarer_encodings(tmp_path, name, image, options):
    assert np.array_equal(read(saved(tmp_path / name, image, **options)), INK)


@pytest.mark.parametrize("tones", [INK, 255 - INK])
def test_a_card_with_transparent_corners(tmp_path, tones):
    alpha = np.full_like(INK, 255)
    alpha[[0, 0, -1, -1], [0, -1, 0, -1]] = 0
    assert np.array_equal(read(saved(tmp_path / "f.png", np.dstack([tones, alpha]))), INK)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, 1), (8, 3)])
def test_exif_orientation(tmp_path, suffix, orientation, turns):
    exif = Image.Exif()
    exif[0x0112] = orientation
    options = {"quality": 95} if suffix == "jpg" else {}
    path = saved(tmp_path / f"f.{suffix}", np.rot90(255 - INK, turns), exif=exif, **options)
    assert np.array_equal(read(path) > 127, INK > 0)


def test_ink_is_reported_overridden_and_the_same_alone(folder):
    saved(folder / "a/1.png", INK)
    data = load(folder)
    assert_is_tree(data)
    assert "dark pixels of 3" in data.notes[0]
    assert "light pixels of 1 (such as a/1.png)" in data.notes[0]
    assert np.array_equal(read(folder / "a/1.png"), data.objects[0])
    assert np.array_equal(read(folder / "a/1.png", ink="dark"), 255 - INK)


@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_a_large_image_is_reduced_and_keeps_thin_strokes(tmp_path, suffix):
    page = np.full((1600, 2400), 230, np.uint8)
    page[400:1200, 1200:1202] = 20
    data = load(saved(tmp_path / f"f.{suffix}", page), labelled=False, max_side=300)
    expected = np.zeros((200, 300), bool)
    expected[50:150, 150] = True
    assert np.array_equal(data.objects[0] > 127, expected)
    assert "reduced to 300" in data.notes[1]


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_a_folder_with_litter(folder, n_jobs):
    for name in (
        ".DS_Store",
        "a/Thumbs.db",
        "a/._1.png",
        "__MACOSX/a/1.png",
        "a/x.svg",
        "README.txt",
    ):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("litter")
    saved(folder / "results/figure.png", INK).with_name(RESULTS_MARK).touch()
    (folder / "a/loop").symlink_to(folder)
    data = load(folder, n_jobs=n_jobs)
    assert_is_tree(data)
    assert "Files not read: 2" in data.notes[-1]


@pytest.mark.parametrize("wrapping", ["", "shapes/", "my/shapes/"])
def test_a_zip(folder, wrapping):
    with zipfile.ZipFile(folder.parent / "s.ZIP", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__MACOSX/shapes/._a", "litter")
        archive.writestr(".DS_Store", "litter")
        for name in TREE:
            archive.write(folder / name, wrapping + name.replace("é", "e\u0301"))
    assert_is_tree(load(folder.parent / "s.ZIP"))


def test_class_folders_given_apart_or_under_train_and_test(folder, tmp_path):
    assert_is_tree(load([folder / "a", folder / "b é"]))
    for name in ("train/x/1.png", "train/y/1.png", "test/x/2.png"):
        saved(tmp_path / "split" / name, INK)
    assert load(tmp_path / "split").labels.tolist() == ["x", "y", "x"]


@pytest.mark.parametrize("header", ["file,label,writer\n", "File name,Class,Patient ID\n", ""])
def test_a_table_of_files(folder, header):
    rows = [f"{name},{name.split('/')[0]},w{i // 3}\n" for i, name in enumerate(NAMES)]
    (folder / "list.csv").write_text(header + "".join(rows).replace("/", "\\"), "utf-8")
    data = load(folder / "list.csv")
    assert_is_tree(data)
    assert data.groups.tolist() == ["w0", "w0", "w0", "w1"]
    (folder / NAMES[1]).unlink()
    with pytest.raises(InputError, match=r"2\.PNG cannot be read: No such file"):
        load(folder / "list.csv")


@pytest.mark.parametrize(
    "table",
    ["2.png,patient\n1.png,control\n3.png,patient", "id;label\n3;patient\n1;control\n2;patient"],
)
def test_a_flat_folder_with_a_table(tmp_path, table):
    for number in "123":
        saved(tmp_path / f"images/{number}.png", INK)
    with pytest.raises(InputError, match="all its images in one folder"):
        load(tmp_path)
    (tmp_path / "truth.csv").write_text(table)
    assert load(tmp_path).labels.tolist() == ["control", "patient", "patient"]
    saved(tmp_path / "images/4.png", INK)
    assert "want of a label: 1 of the objects, such as 'images/4.png'" in load(tmp_path).notes[-1]
    assert load(tmp_path / "images", labelled=False).names.tolist() == [f"{n}.png" for n in "1234"]


def test_idx_npz_and_mat(tmp_path):
    images, labels = np.array([INK, SHADED, INK[::-1]]), np.array([7, 0, 7], np.uint8)
    header = struct.pack(">4I", 0x803, *images.shape)
    (tmp_path / "t-images-idx3-ubyte.gz").write_bytes(gzip.compress(header + images.tobytes()))
    header = struct.pack(">2I", 0x801, 3)
    (tmp_path / "t-labels-idx1-ubyte.gz").write_bytes(gzip.compress(header + labels.tobytes()))
    np.savez(tmp_path / "floats.npz", images=1 - images / 255, labels=labels)
    np.savez(tmp_path / "colour.npz", X=np.stack([images] * 3, axis=3), y=labels)
    np.savez(tmp_path / "torch.npz", X=images[:, None], y=labels)
    savemat(tmp_path / "last.mat", {"pictures": images.transpose(1, 2, 0), "labels": labels * 1.0})
    for name in ("t-images-idx3-ubyte.gz", "floats.npz", "colour.npz", "torch.npz", "last.mat"):
        data = load(tmp_path / name)
        assert np.array_equal(data.objects, images), name
        assert data.labels.tolist() == ["7", "0", "7"]
    cut = tmp_path / "cut-idx3-ubyte"
    cut.write_bytes(struct.pack(">4I", 0x803, *images.shape) + b"short")
    with pytest.raises(InputError, match="does not fit the shape"):
        load(cut)


@pytest.mark.parametrize("suffix", ["png", "jpg", "bmp", "gif", "tif"])
@pytest.mark.parametrize("share", [0, 0.2, 0.7])
def test_a_corrupt_image_is_named(folder, suffix, share):
    path = saved(
        folder / f"a/bad.{suffix}", np.random.default_rng(0).integers(0, 256, (50, 50), "u1")
    )
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=rf"bad\.{suffix} cannot be read as an image"):
        load(folder)


def test_an_image_outside_the_classes(folder):
    saved(folder / "stray.png", INK)
    with pytest.raises(InputError, match=r"stray\.png lies outside"):
        load(folder)


@pytest.mark.parametrize("side", [9000, 12000, 100000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    content = saved(tmp_path / "huge.png", INK).read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    crc = zlib.crc32(header).to_bytes(4)
    (tmp_path / "huge.png").write_bytes(content[:12] + header + crc + content[33:])
    with pytest.raises(InputError, match=r"huge\.png has .*80,000,000"):
        read(tmp_path / "huge.png")


def test_too_many_bytes_are_refused(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "z.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a/1.bmp", bytes(2000))
    np.savez_compressed(tmp_path / "z.npz", images=np.zeros((9, 9, 9)))
    savemat(tmp_path / "z.mat", {"images": np.zeros((9, 9, 9))}, do_compression=True)
    (tmp_path / "z-idx3-ubyte").write_bytes(struct.pack(">4I", 0x803, 99, 99, 99))
    for path in [*tmp_path.glob("z*"), folder]:
        with pytest.raises(InputError, match="the limit"):
            load(path)


def test_reading_an_image_imports_nothing_heavy(folder):
    code = (
        "import sys, dissim; dissim.load(sys.argv[1], labelled=False);"
        "print(*{'numba', 'pandas', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", code, folder / "a/1.png"]).strip()


@pytest.mark.parametrize("content_bytes", [0, 10**6])
def test_the_fingerprint_follows_every_file_that_is_read(folder, monkeypatch, content_bytes):
    monkeypatch.setattr("dissim.io.fingerprint.CONTENT_BYTES", content_bytes)
    table = folder.parent / "list.csv"
    table.write_text("file,label\nshapes/a/1.png,x\nshapes/b é/=3.bmp,y\n", "utf-8")
    seen, listed = [fingerprint(folder), fingerprint(folder, ink="dark")], fingerprint(table)
    (folder / ".DS_Store").touch()
    assert fingerprint(folder, n_jobs=2) == seen[0]
    saved(folder / "a/3.png", INK)
    seen.append(fingerprint(folder))
    (folder / "a/3.png").rename(folder / "b é/3.png")
    seen.append(fingerprint(folder))
    (folder / "a/2.PNG").unlink()
    seen.append(fingerprint(folder))
    assert fingerprint(table) == listed
    path = folder / "b é/=3.bmp"
    before = path.stat()
    os.utime(saved(path, INK), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert len({*seen, fingerprint(folder)}) == 6
    assert fingerprint(table) != listed


def test_real_letters(real_data):
    data = load(real_data / "sd19-letters.zip")
    assert np.unique(data.labels, return_counts=True)[1].tolist() == [200] * 10
    with zipfile.ZipFile(real_data / "sd19-letters.zip") as archive:
        for name, image in zip(data.names[::20], data.objects[::20], strict=True):
            assert np.array_equal(255 - image, Image.open(archive.open(name)).convert("L"))


def test_a_zip_from_windows_with_accents_needs_its_encoding(tmp_path):
    path, png = tmp_path / "windows.zip", io.BytesIO()
    Image.fromarray(INK).save(png, "PNG")
    with zipfile.ZipFile(path, "w") as archive:
        for name in ("caf#/1.png", "tea/1.png"):
            archive.writestr(name, png.getvalue())
    path.write_bytes(path.read_bytes().replace(b"caf#", "café".encode("cp437")))
    with pytest.raises(InputError, match="--encoding"):
        load(path)
    assert load(path, encoding="cp437").labels.tolist() == ["café", "tea"]


def test_a_bad_array_among_new_images_is_skipped_as_a_bad_file_is():
    images = np.pad(np.ones((3, 4, 4)), [(0, 0), (2, 2), (2, 2)])
    images[1, 0, 0] = np.nan
    np.save("new.npy", images)
    data = load("new.npy", labelled=False, kind="images", skip_faults=True)
    assert data.faults == {1: "Image 2 of new.npy has pixels that are NaN or infinite"}
    assert np.array_equal(data.objects[2], 255 * images[2])

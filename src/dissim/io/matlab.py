"""MATLAB's files, old and v7.3, as a dictionary of arrays."""

import math
from typing import Any

import numpy as np

from dissim.datasets.limits import check_bytes
from dissim.io.entry import Entry


def read_mat(entry: Entry) -> dict[str, Any]:
    """Return the variables. Rows of characters become strings, and structs dictionaries."""
    with entry.open() as file:
        is_hdf5 = file.read(520)[512:] == b"\x89HDF\r\n\x1a\n"
        file.seek(0)
        if is_hdf5:
            import h5py

            with h5py.File(file) as root:
                return _from_hdf5(root, entry, [])
        from scipy.io import loadmat, whosmat

        check_bytes(entry, sum(8 * math.prod(shape) for _, shape, _ in whosmat(file)))
        file.seek(0)
        variables = loadmat(file)
    return {key: _from_scipy(value) for key, value in variables.items() if key[:2] != "__"}


def _from_scipy(value: Any) -> Any:
    if hasattr(value, "toarray"):
        return value.toarray()
    if value.dtype.names:
        # Objects of MATLAB's newer classes, such as string and table, have no public layout.
        if value.size != 1 or type(value).__name__ == "MatlabOpaque":
            return None
        return {key: _from_scipy(np.asarray(value[key].item())) for key in value.dtype.names}
    return value


def _from_hdf5(node: Any, entry: Entry, sizes: list[int]) -> Any:
    if "MATLAB_sparse" in node.attrs:
        return _from_sparse(node, entry)
    if not hasattr(node, "dtype"):
        return {key: _from_hdf5(node[key], entry, sizes) for key in node if key[0] != "#"}
    if node.attrs.get("MATLAB_object_decode") == 3:
        return None
    if node.attrs.get("MATLAB_empty"):
        return np.empty((0, 0))
    sizes.append(node.nbytes + (sizes.pop() if sizes else 0))
    check_bytes(entry, sizes[0])
    # MATLAB stores columns first, so HDF5 shows its axes reversed.
    value = node[()].T
    if "ref" in (node.dtype.metadata or ()):
        cells = np.empty(value.shape, object)
        for index, reference in np.ndenumerate(value):
            cells[index] = _from_hdf5(node.file[reference], entry, sizes)
        return cells
    if node.attrs.get("MATLAB_class") in (b"char", "char"):
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in value])
    return value


def _from_sparse(node: Any, entry: Entry) -> np.ndarray:
    """A sparse variable is a group of compressed columns. One of zeros has only their starts."""
    from scipy.sparse import csc_array

    shape = int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
    check_bytes(entry, 8 * math.prod(shape))
    if "data" not in node:
        return np.zeros(shape)
    parts = (node[key][()].ravel() for key in ("data", "ir", "jc"))
    matrix = csc_array(tuple(parts), shape=shape)
    matrix.check_format()
    return matrix.toarray()


def from_prtools(fields: dict[str, Any]) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the data of a PRTools `dataset` or `prdataset`, and its labels if it has them."""
    if "ll" in fields:
        # Up to PRTools 3, `l` counts within the list in the cell `ll`, and `s` marks a transpose.
        data = fields["d"].T if np.any(fields.get("s", 0)) else fields["d"]
        if fields["ll"].dtype != object:
            return data, fields["l"]
        fields = {"data": data, "nlab": fields["l"], "lablist": np.asarray(fields["ll"].flat[0])}
    data, classes, numbers = fields["data"], fields["lablist"], fields["nlab"].astype(int)
    current = 0
    if classes.dtype == object and classes.ndim == 2 and classes.shape[1] == 4:
        # From PRTools 4.1, a row for each list of labels; the last row says which is in use.
        current = int(classes[-1, 1].item()) - 1
        classes = classes[current, 0]
    size = np.ravel(fields.get("featsize", ())).astype(int)
    if len(size) == 2 and size.min() > 1:
        data = data.reshape(len(data), size[1], size[0]).transpose(0, 2, 1)
    if not classes.size or not numbers.any():
        return data, None
    numbers = numbers.reshape(len(data), -1)[:, current]
    labels = classes.ravel().astype(object)[numbers - 1]
    labels[numbers < 1] = ""
    return data, labels

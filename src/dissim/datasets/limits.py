"""How much input is accepted."""

from dissim.base.errors import InputError

# Under Pillow's own warning threshold of 89 million.
IMAGE_PIXELS = 80_000_000
SERIES_POINTS = 100_000
UNPACKED_BYTES = 8_000_000_000
TABLE_BYTES = 2_000_000_000
TABLE_CELLS = 500_000_000
SHEET_CELLS = 50_000_000


def check_bytes(what: object, size: int, limit: int | None = None) -> None:
    """Refuse `what` if it unpacks to more than `limit`, by default `UNPACKED_BYTES`."""
    limit = limit or UNPACKED_BYTES
    if size > limit:
        raise InputError(
            f"{what} takes {size / 1e9:,.1f} GB unpacked, over the limit of {limit / 1e9:g} GB"
        )

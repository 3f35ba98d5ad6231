"""Numbers as people write them: with a decimal point or comma, and separators of thousands."""

import re
from collections.abc import Iterable

import pandas as pd

NUMBER = re.compile(r"[-+−]?([.,]?\d[\d.,'’\s]*([eE][-+−]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
# 1,234 is either a little over one, or over a thousand.
AMBIGUOUS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
OTHER_MARK = {".": ",", ",": "."}


def is_number(text: str) -> bool:
    """Whether a text is a number, with either decimal mark."""
    return bool(NUMBER.fullmatch(text))


def usual_mark(delimiter: str) -> str:
    """The decimal mark of the programs that write this delimiter."""
    return "," if delimiter == ";" else "."


def evident_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark of the first number that can be read in only one way."""
    for text in texts:
        last = max(text.rfind("."), text.rfind(","))
        if last >= 0 and is_number(text) and not AMBIGUOUS.fullmatch(text):
            return text[last] if text.count(text[last]) == 1 else OTHER_MARK[text[last]]
    return None


def to_floats(texts: pd.Series, mark: str) -> pd.Series:
    """The numbers in `texts`, with true and false as 1 and 0, and NaN for any other text."""
    other = OTHER_MARK[mark]
    grouped = rf"(?<![\d.,])[1-9]\d{{0,2}}(?:[{other} '’\u00a0\u202f]\d{{3}})+(?![\d{other}])"
    plain = texts.str.lower().replace({"true": "1", "false": "0"})
    plain = plain.str.replace(grouped, lambda match: re.sub(r"\D", "", match[0]), regex=True)
    # The other mark, where it is left, separates no thousands and must not pass for this one.
    plain = plain.str.translate(str.maketrans({other: "?", mark: ".", "−": "-"}))
    return plain.where(pd.to_numeric(plain, errors="coerce").notna()).astype(float)

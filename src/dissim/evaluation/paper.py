"""The methods of Pękalska and Duin's paper, by name."""

from dissim.evaluation.results import Curves, Method, method

TRIPLE = ("blurred", "modified_hausdorff", "hamming")
HAUSDORFF_TRIPLE = ("blurred", "modified_hausdorff", "hausdorff")
ALL_FOUR = (*TRIPLE, "hausdorff")
COMBINATIONS = (TRIPLE, HAUSDORFF_TRIPLE, ALL_FOUR)
PAPER_RULES = ("mean", "product", "max")
BLURRED = method("lnc", ["blurred"])


def singles(classifier: str, names: tuple[str, ...] = TRIPLE) -> list[Method]:
    """One kind of classifier on each representation."""
    return [method(classifier, [name]) for name in names]


def three(classifier: str, combiner: str) -> Method:
    """A combination over the paper's three representations."""
    return method(classifier, TRIPLE, combiner)


COMBINED = (
    *(three(classifier, rule) for classifier in ("nn", "lnc") for rule in PAPER_RULES),
    *(three("lnc+nn", "mean"), three("lnc", "sum"), three("lnc", "extended")),
)


def covers_paper(curves: Curves) -> bool:
    """Whether a study measured all that the paper's figures show."""
    wanted = {
        method(classifier, names, combiner)
        for _, classifier, _, combiner in COMBINED
        for names in COMBINATIONS
    }
    return wanted <= {name for _, name in curves}

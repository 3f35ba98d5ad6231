"""Methods in plain words, for claims, legends and the report."""

from dissim.evaluation.results import Method

REPRESENTATIONS = {
    "hamming": "Hamming",
    "modified_hausdorff": "modified Hausdorff",
    "hausdorff": "Hausdorff",
}
CLASSIFIERS = {"lnc": "LNC", "nn": "NN", "lnc+nn": "LNC and NN"}
FUSED = {
    "extended": "D_ext",
    "sum": "D_sum",
    "sum_equal_means": "D_sum with equal means",
    "sum_per_prototype": "D_sum scaled per prototype",
    "weighted_sum": "weighted D_sum",
    "max_distance": "the largest scaled distance",
    "median_distance": "the median scaled distance",
}
EDITING_WORDS = {
    "none": "No editing, random prototypes",
    "all_knn": "All-kNN",
    "tomek": "Tomek links",
    "repeated_wilson": "Repeated Wilson",
    "condense": "Condensing",
    "multiedit_condense": "Multiedit, then condensing",
    "k_centres": "k-centres",
    "k_medoids": "k-medoids",
    "forward": "Forward selection",
}


def editing_words(name: str) -> str:
    """An editor or a selector."""
    return EDITING_WORDS.get(name, name.replace("_", " ").capitalize())


def representation_words(name: str) -> str:
    """The paper's name for a representation, else the user's own."""
    return REPRESENTATIONS.get(name, name)


def method_words(method: Method) -> str:
    """Such as "LNC on blurred" or "NN, mean rule". A combination's members are left unsaid."""
    classifier = CLASSIFIERS[method.classifier]
    if method.combiner == "none":
        return f"{classifier} on {representation_words(method.representations)}"
    if method.combiner in FUSED:
        return f"{classifier} on {FUSED[method.combiner]}"
    return f"{classifier}, {method.combiner} rule"

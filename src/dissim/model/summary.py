"""Saying what training chose."""

from dissim.classifiers.weighting import Candidate, Hyperparameters, Validation
from dissim.model.framing import framed
from dissim.model.model import Rule, Summary


def summarise(
    rule: Rule,
    setting: Hyperparameters,
    virtual: int,
    validation: Validation,
    compared: list[Candidate],
) -> Summary:
    """Describe a rule that was trained with `virtual` rotated copies."""
    names = rule.distance.names
    shares = dict(zip(names, filter(None, setting.shares), strict=True))
    prototypes, combined = len(rule.weights), len(rule.stack.weights) > 1
    description = (
        f"Kernel ridge on {distance_words(shares)} to {prototypes:,} prototypes"
        + (f", trained with {virtual:,} rotated copies of hard objects" if virtual else "")
        + (", combined with the nearest-prototype rule" if combined else "")
        + ("." if len(validation.losses) else "; too few objects or groups to validate it.")
    )
    if seen := {each.features for each in framed(rule.distance)}:
        relied = "where and how large" if "frame" in seen else "how large"
        description += (
            f" It relies on {relied} the ink is in its frame, so an image that is framed otherwise "
            "is unfamiliar."
        )
    return {
        "description": description,
        "representations": shares,
        "combiner": "trained" if combined else "weighted_sum" if len(names) > 1 else "none",
        "gamma": setting.gamma,
        "power": setting.power,
        "ridge": setting.ridge,
        "prototypes": prototypes,
        "virtual_objects": virtual,
        "validated_on": len(validation.losses),
        "validation_error": validation.error,
        "candidates": compared,
    }


def distance_words(shares: dict[str, float]) -> str:
    """A weighted sum in words."""
    if len(shares) == 1:
        return f"the {next(iter(shares))} distance"
    terms = [f"{name} ({share:.0%})" for name, share in shares.items()]
    return f"a weighted sum of the {', '.join(terms[:-1])} and {terms[-1]} distances"

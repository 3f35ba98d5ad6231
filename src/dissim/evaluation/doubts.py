"""Which labels are wrong, beyond what the model's own mistakes and a class's rarity explain.

Each label is taken to be either the object's true class or, at some rate, a slip that follows the
classes' shares. The true class has the held-out posteriors, sharpened by a fitted power, since
slips in training made the model cautious. Where classes overlap, mistakes thin out with distance
from the border, and slips do not. Only that difference is evidence.
"""

import numpy as np
from scipy.special import expit, log_softmax, logit

# A label is doubted if it is a slip with at least this probability.
DOUBTFUL = 0.75
# Slips must explain the labels better than overlap does: by this many nats where the model is no
# better than the commonest class even without them, and by fewer the better it is.
EVIDENCE = 18
MOST_SLIPS = 0.3
SAMPLE = 10_000


def slip_probabilities(posteriors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each label, the chance that it is wrong, from held-out `posteriors` (n, C)."""
    from scipy.optimize import minimize

    shares = (np.bincount(labels, minlength=posteriors.shape[1]) + 0.5) / len(labels)
    shares /= shares.sum()
    logs = np.log(np.maximum(posteriors, 1e-9) / shares)
    some = np.arange(0, len(labels), 1 + len(labels) // SAMPLE)

    def true_classes(point: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return np.exp(log_softmax(np.exp(point[0]) * logs[rows] + point[1] * np.log(shares), 1))

    def ways(point: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The chance of each label as the true class, and as a slip."""
        rate, own = expit(point[2]), labels[rows]
        return (1 - rate) * true_classes(point, rows)[np.arange(len(rows)), own], rate * shares[own]

    def fit(start: list[float], most: float) -> tuple[np.ndarray, float]:
        def loss(point: np.ndarray) -> float:
            return -np.log(sum(ways(point, some))).sum()

        bounds = (-3, 2.5), (0, 10), (logit(fewest), logit(most))
        found = minimize(loss, start, method="L-BFGS-B", bounds=bounds)
        return found.x, found.fun

    fewest = 0.01 / len(some)
    _, overlap_loss = fit([0, 1, logit(fewest)], fewest)
    point, loss = fit([1, 1, logit(0.05)], MOST_SLIPS)
    clean_error = 1 - true_classes(point, some).max(axis=1).mean()
    if overlap_loss - loss < EVIDENCE * clean_error / (1 - shares.max()):
        return np.zeros(len(labels))
    true, slip = ways(point, np.arange(len(labels)))
    return slip / (true + slip)

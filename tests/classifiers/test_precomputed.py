import numpy as np
import pytest
from imblearn.pipeline import make_pipeline
from scipy.spatial.distance import cdist

import dissim

LABELS = np.arange(80) % 2
POINTS = np.random.default_rng(0).normal(size=(80, 2)) + 1.5 * LABELS[:, None]
D = cdist(POINTS, POINTS[:50])
RULES = [dissim.NearestPrototypeClassifier, dissim.NeighboursClassifier, dissim.ParzenClassifier]


@pytest.mark.parametrize("rule", [*RULES, dissim.DissimilarityClassifier])
def test_after_editing_a_matrix_gives_what_its_kept_square_gives(rule):
    sampler = dissim.EditingSampler("wilson", measure="precomputed")
    pipeline = make_pipeline(sampler, rule("precomputed")).fit(D[:50], LABELS[:50])
    kept = pipeline[0].sample_indices_
    assert len(kept) < 50
    plain = rule("precomputed").fit(D[np.ix_(kept, kept)], LABELS[kept])
    assert np.mean(pipeline.predict(D[50:]) == plain.predict(D[50:, kept])) > 0.95
    if rule in RULES:
        assert np.allclose(pipeline.predict_proba(D[50:]), plain.predict_proba(D[50:, kept]))


@pytest.mark.parametrize("diagonal", [0, 1])
@pytest.mark.parametrize(
    "estimator",
    [
        *(rule("precomputed") for rule in RULES),
        dissim.DissimilarityClassifier("precomputed"),
        dissim.DissimilarityTransformer("precomputed"),
        dissim.EditingSampler("wilson", measure="precomputed"),
    ],
)
def test_similarities_are_refused(estimator, diagonal):
    with pytest.raises(dissim.InputError, match="similarities"):
        estimator.fit(np.where(np.eye(50), diagonal, np.exp(-D[:50])), LABELS[:50])

import numpy as np
import pytest

from dissim import DissimilarityClassifier, InputError, NeighboursClassifier, load, load_model
from dissim.datasets.dataset import Dataset
from dissim.model.training import train
from dissim.series import filters, intervals


def waves(count, seed, channels=1, ragged=False):
    """The last channel oscillates faster in the second class, at a random phase."""
    rng, labels = np.random.default_rng(seed), np.arange(count) % 2
    series = [rng.normal(0, 0.5, (channels, 60 + ragged * rng.integers(40))) for _ in labels]
    for each, label in zip(series, labels, strict=True):
        each[-1] += np.sin(np.arange(each.shape[1]) / (3 - label) + rng.uniform(0, 7))
    return series, labels


@pytest.mark.parametrize(("channels", "ragged"), [(1, False), (1, True), (3, True)])
def test_series_of_any_form_are_learned_and_saved(channels, ragged, tmp_path):
    model = DissimilarityClassifier(kind="series").fit(*waves(30, 0, channels, ragged))
    new, truth = waves(30, 1, channels, ragged)
    new[0][:, 10:14] = np.nan
    assert model.score(new, truth) > 0.9
    model.save(tmp_path / "model")
    data = Dataset("series", new, None, np.arange(30))
    assert np.array_equal(load_model(tmp_path / "model").posteriors(data), model.predict_proba(new))
    assert not model.familiar([np.full((channels, length), 7.0) for length in (1, 60)]).any()


def test_the_kind_is_inferred_only_where_that_is_safe():
    series, labels = waves(12, 0, ragged=True)
    for X in series, [each[0] for each in series]:
        assert DissimilarityClassifier().fit(X, labels).kind_ == "series"
    flat = np.array([each[0, :60] for each in series])
    assert NeighboursClassifier("dtw").fit(flat, labels).kind_ == "series"
    with pytest.raises(InputError, match="images or time series"):
        DissimilarityClassifier().fit(*waves(12, 0, channels=3))


def test_the_filters_match_plain_convolution():
    series, _ = waves(4, 0, channels=2, ragged=True)
    state = filters.learn_responses(series, None)
    scaled = (series[0] - state["levels"]) / state["deviations"]
    inputs = np.vstack([scaled, np.diff(scaled, prepend=scaled[:, :1])])
    outputs = []
    for weights, dilation, sources, mixing in zip(*filters._bank(state), strict=True):
        signal = np.pad(mixing @ inputs[sources], 4 * dilation)
        outputs.append(weights @ [signal[tap * dilation :][: inputs.shape[1]] for tap in range(9)])
    outputs = np.array(outputs)
    passing = (outputs > state["thresholds"][..., None]).mean(axis=2)
    assert np.mean(abs(filters.responses(series, state)[0] - passing.ravel()) > 1e-6) < 0.002
    wins = outputs == np.maximum(outputs.max(axis=1, keepdims=True), 1e-5)
    loses = outputs == np.minimum(outputs.min(axis=1, keepdims=True), -1e-5)
    expected = np.sqrt([(wins * outputs).mean(axis=2), loses.mean(axis=2)]).ravel()
    assert np.mean(abs(filters.contests(series, state)[0] - expected) > 1e-4) < 0.002


def test_the_first_intervals_are_quantiles_of_the_whole_and_its_halves():
    x = np.random.default_rng(0).normal(size=17)
    x = (x - x.mean()) / x.std()
    found = intervals.describe([x], intervals.learn([x], None))[0]
    assert np.allclose(found[:5], np.quantile(x, [0, 0.25, 0.5, 0.75, 1]), atol=1e-6)
    assert np.allclose(found[5:7], [x[:8].min(), x[:8].max() - x[:8].mean()], atol=1e-6)


def test_a_motif_is_found_on_either_strand():
    rng, labels = np.random.default_rng(0), np.arange(200) % 2
    flanks = ["".join(rng.choice(list("ACGT"), 20)) for _ in range(400)]
    motifs = ["", "TGACTCAGC", "", "GCTGAGTCA"] * 50
    X = [
        flanks[k] + (motifs[k] if labels[k] else flanks[k - 1][:9]) + flanks[-k] for k in range(200)
    ]
    assert DissimilarityClassifier().fit(X[:100], labels[:100]).score(X[100:], labels[100:]) > 0.9


@pytest.mark.parametrize(
    ("name", "most"), [("BasicMotions_{}.ts", 0.03), ("PickupGestureWiimoteZ_{}.tsv.gz", 0.3)]
)
def test_real_series(real_data, name, most):
    path = str(real_data / "series" / "irregular" / name)
    data = load(path.format("TRAIN"), test=path.format("TEST"), kind="series")
    model = train(data)
    predicted = model.classes[model.posteriors(data, data.test).argmax(axis=1)]
    assert np.mean(predicted != data.labels[data.test]) <= most

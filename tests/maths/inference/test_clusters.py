"""Clustered subjects, against slow and obvious calculations."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score, roc_curve

from infocut import InputError, Predictor, auc_interval, bootstrap, delong_test
from infocut.maths.inference import resampling
from infocut.maths.inference.block_search import count_negatives
from infocut.maths.validation import Prevalence


def draw_clustered_sample(count, seed, decimals=8, max_visits=9):
    """Fields of unequal size, with both classes in a field and an effect of the field on scores and on states."""
    rng = np.random.default_rng(seed)
    field = np.arange(count).repeat(rng.integers(1, max_visits, count))
    is_case = rng.random(len(field)) < rng.beta(0.5, 0.8, count)[field]
    scores = is_case + 0.8 * rng.normal(size=count)[field] + 0.6 * rng.normal(size=len(field))
    return scores.round(decimals), is_case, field


def compute_obuchowski_variance(pair_scores, is_case, field):
    """The variance of the mean of a matrix of case against non-case results, in the notation of the 1997 paper."""
    (m, n), area, names = pair_scores.shape, pair_scores.mean(), np.unique(field)
    v10 = np.array([(pair_scores.mean(1) - area)[field[is_case] == i].sum() for i in names])
    v01 = np.array([(pair_scores.mean(0) - area)[field[~is_case] == i].sum() for i in names])
    i10, i01, i = len(set(field[is_case])), len(set(field[~is_case])), len(names)
    s10, s01, s11 = i10 / ((i10 - 1) * m) * v10 @ v10, i01 / ((i01 - 1) * n) * v01 @ v01, i / (i - 1) * v10 @ v01
    return s10 / m + s01 / n + 2 * s11 / (m * n)


def test_clustered_auc_and_delong_test_match_pair_matrix():
    a, is_case, field = draw_clustered_sample(40, 0, decimals=1)
    b, weights = a + np.random.default_rng(1).normal(size=len(a)), np.arange(len(a)) % 3
    rows = np.arange(len(a)).repeat(weights)
    first, second = (
        (1 + np.sign(marker[rows][is_case[rows], None] - marker[rows][~is_case[rows]])) / 2 for marker in (a, b)
    )
    options = {"weights": weights, "clusters": np.char.add("F", field.astype(str))}
    se = auc_interval(Predictor.from_scores(-a, is_case, lower_is_case=True, **options)).se
    assert se**2 == pytest.approx(compute_obuchowski_variance(first, is_case[rows], field[rows]))
    z = (first - second).mean() / np.sqrt(compute_obuchowski_variance(first - second, is_case[rows], field[rows]))
    assert delong_test(a, b, is_case, **options).z == pytest.approx(z)


def test_singleton_and_duplicated_clusters_match_delong():
    scores, is_case, _ = draw_clustered_sample(60, 2)
    plain, row_indices = Predictor.from_scores(scores, is_case), np.arange(len(scores))
    copied = Predictor.from_scores(scores.repeat(5), is_case.repeat(5), clusters=row_indices.repeat(5))
    assert auc_interval(copied).se == pytest.approx(auc_interval(plain).se)
    for estimates in (
        lambda sample: sample.estimates(0.5, "sample"),
        lambda sample: bootstrap(sample, prevalence=0.3, rng=0).estimates,
    ):
        for name in "tpp", "tnp", "npv":
            widths = [estimate.high - estimate.low for estimate in (estimates(plain)[name], estimates(copied)[name])]
            assert widths[1] == pytest.approx(widths[0], rel=0.15)


@pytest.mark.parametrize("count, decimals", [(12, 8), (300, 8), (900, 2), (40, 0)])
def test_resample_optimum_matches_weighted_roc_curve(count, decimals, monkeypatch):
    scores, is_case, field = draw_clustered_sample(count, count, decimals)
    scores[scores < -1] = -1  # one large tie among small ones
    draw, drawn = resampling._draw_multiplicities, []
    monkeypatch.setattr(
        resampling, "_draw_multiplicities", lambda *arguments: drawn.append(draw(*arguments)) or drawn[-1]
    )
    boot = bootstrap(
        Predictor.from_scores(scores, is_case, clusters=field), "youden", prevalence=0.3, n_resamples=40, rng=0
    )
    assert (drawn[-1].sum(1) == count).all()
    curves = [roc_curve(is_case, scores, sample_weight=copies[field]) for copies in drawn[-1]]
    assert boot.values == pytest.approx([max(tpp - fpp) for fpp, tpp, _ in curves])


def test_counts_at_selected_thresholds_are_binomial():
    sample = Predictor.from_scores(*draw_clustered_sample(100, 3)[:2])
    indices = np.array([0, 1, 77, 78, 256, len(sample.cumulative_counts.fn) - 1])
    counts = count_negatives(
        next(resampling.draw_resamples(sample, Prevalence(0.3), 20_000, np.random.default_rng(0))), indices
    )
    expected = stats.binom(sample.n_noncases, sample.cumulative_counts.tn[indices] / sample.n_noncases)
    assert counts[:, 1].mean(0) == pytest.approx(expected.mean(), rel=0.03)
    assert counts[:, 1].var(0) == pytest.approx(expected.var(), rel=0.06)


def test_auc_interval_coverage_requires_clusters():
    truth, covered = stats.norm.cdf(1 / np.sqrt(2)), []
    for seed in range(300):
        scores, is_case, field = draw_clustered_sample(30, seed, max_visits=20)
        areas = [auc_interval(Predictor.from_scores(scores, is_case, clusters=clusters)) for clusters in (field, None)]
        covered.append([area.low <= truth <= area.high for area in areas])
    with_clusters, without = np.mean(covered, axis=0)
    assert without < 0.85 and with_clusters > 0.92


def test_too_few_clusters_or_missing_one_is_rejected():
    scores, is_case, field = draw_clustered_sample(40, 0)
    with pytest.raises(InputError, match="too few clusters"):
        Predictor.from_scores(scores, is_case, clusters=field % 3)
    with pytest.raises(InputError, match="cluster is missing"):
        Predictor.from_scores(scores, is_case, clusters=[None, *map(str, field[1:])])


def test_auc_interval_uses_jackknife_when_one_cluster_dominates():
    rng, cluster_sizes = np.random.default_rng(0), np.array([200, *[10] * 30])
    field = np.arange(len(cluster_sizes)).repeat(cluster_sizes)
    is_case = np.arange(len(field)) % 2 == 0
    scores = rng.normal(np.where(field == 0, 0, 1.0) * is_case)
    deleted = [roc_auc_score(is_case[field != index], scores[field != index]) for index in np.unique(field)]
    jackknife_se = np.sqrt((len(deleted) - 1) * np.var(deleted))
    degrees_of_freedom = cluster_sizes.sum() ** 2 / (cluster_sizes**2).sum() - 1  # Kish's
    area = auc_interval(Predictor.from_scores(scores, is_case, clusters=field))
    assert jackknife_se > 1.25 * area.se
    margin = stats.t.ppf(0.975, degrees_of_freedom) * jackknife_se
    assert [area.value - area.low, area.high - area.value] == pytest.approx([margin, margin], rel=0.03)


def test_callable_criterion_matches_named_one_on_same_resamples():
    rng = np.random.default_rng(0)
    is_case = np.arange(300) % 3 == 0
    sample = Predictor.from_scores(rng.normal(is_case), is_case, clusters=np.arange(300) // 5)
    named, custom = (
        bootstrap(sample, criterion, prevalence="sample", n_resamples=200, rng=1)
        for criterion in ("information", lambda table: table.information)
    )
    assert named.thresholds.tolist() == custom.thresholds.tolist()

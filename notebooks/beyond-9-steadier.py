# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["appendix"] keywords=["bagging", "steadied threshold"]
# # Bagging: a steadier threshold
#
# *Appendix. The findings here come from simulation.*

# %% [markdown] tags=["teaching"]
# Two advisers each run a trial of 200 fields with the same forecast, and come back with different thresholds. The true
# peak of information is smooth and flat, but a trial's is jagged, and the search picks the tallest spike. Can they do
# better without more fields?
#
# The [bootstrap](../docs/glossary.md#Bootstrap) suggests a way. Each resample of the trial has different spikes, and
# picks a different threshold. Their average should lie nearer the middle of the true peak. Averaging a choice over
# resamples is called **bagging** ([Breiman 1996](../docs/bibliography.md#Breiman-1996)), and the R package cutpointr
# offers it for thresholds ([Thiele and Hirschfeld 2021](../docs/bibliography.md#Thiele-and-Hirschfeld-2021)).
#
# We average the thresholds' *ranks*, their places in the sorted list of scores, so that the answer does not depend on
# the score's units. The package calls the result the *steadied* threshold.

# %%
import numpy as np
import seaborn as sns
from scipy import stats

from infocut import Predictor, best_threshold, bootstrap, paper, plot_information
from infocut.simulation import information_kept

paper.use_theme()

# %% tags=["teaching"]
rng = np.random.default_rng(0)
scores = np.r_[paper.CASES.ppf(rng.random(70)), paper.NONCASES.ppf(rng.random(130))]
trial = Predictor.from_scores(scores, np.arange(200) < 70)
boot = bootstrap(trial, prevalence=0.35, rng=0)

ordered = np.sort(scores)
ranks = np.searchsorted(ordered, boot.thresholds)
print(f"The trial's own optimum: {boot.best.threshold:.2f}")
print(f"Bagged by hand {ordered[round(ranks.mean())]:.2f}, and by the package {boot.steadied:.2f}")

# %% [markdown] tags=["teaching"]
# The two bagged thresholds lie two places apart in the sorted list. They differ because the package adds some guards to
# plain bagging, which we come to below.

# %% tags=["teaching", "remove-input"]
assert trial.count_steps(ordered[round(ranks.mean())], boot.steadied) == 2

# %% tags=["teaching", "hide-input"]
truth = best_threshold(paper.FORECAST, prevalence=0.35)
figure, (curves, histogram) = paper.panels(1, 2, height=3.1)
plot_information(paper.FORECAST, 0.35, near=None, color="grey", linewidth=1, label="the truth", ax=curves)
signs = {"information": boot.best.threshold}
plot_information(
    trial,
    0.35,
    threshold=boot.steadied,
    signs=signs,
    name="{:.2f}".format,
    near=None,
    linewidth=1,
    label="the trial",
    ax=curves,
)
sns.histplot(x=boot.thresholds, binwidth=0.1, linewidth=0, ax=histogram)
histogram.axvline(boot.best.threshold, color="black", linestyle="--", linewidth=1)
histogram.axvline(boot.steadied, color="black", linewidth=1)
histogram.set(xlabel="Best threshold of a resample", ylabel="Resamples")
for ax in curves, histogram:
    ax.set_xlim(-1, 4)
paper.key(figure, information="the trial's optimum", chosen="bagged")
efficiencies = paper.FORECAST.table([boot.best.threshold, boot.steadied], 0.35).information / truth.value
caption = f"""One trial of 200 fields. A: its information beside the true curve, which peaks at {truth.threshold:.2f}.
B: the optima of {len(boot.thresholds):,} resamples, with the trial's own optimum (dashed) and the bagged threshold
(solid). On new fields, the trial's own optimum keeps {paper.pct(efficiencies[0])} of the attainable information, and
the bagged threshold {paper.pct(efficiencies[1])}."""
paper.show(figure, "more/beyond-9-one-trial", caption=caption)

# %% [markdown] tags=["teaching"]
# ## When averaging is wrong
#
# Averaging assumes one smooth peak, and it fails in two ways without one. If there are two peaks, the average lands in
# the valley between them. And the peak can be a cliff. Suppose that no healthy field ever scores above some value,
# while many cases do. Then the best threshold may sit right on that edge, and a step to either side loses a lot.
#
# So the package adds [guards](../docs/methods.md#The-steadied-threshold). It averages only the resamples that landed on
# the same peak as the trial did. If that average falls in a dip of the trial's curve, it takes the nearest threshold
# outside the dip. And it limits how much the move may give up in the trial itself, to a few times what luck typically
# adds to a peak. Where no guard applies, it is plain bagging.
#
# One trial proves nothing, so we run many, on smooth models and on awkward ones. We measure each threshold by its
# [loss](../docs/glossary.md#Loss): the share of the attainable information that it gives up on new fields.

# %% [markdown]
# ## Where it wins and where it loses

# %% [markdown] tags=["teaching"]
# The first three models are smooth: our forecast, two equally spread normal classes, and two skewed classes that
# overlap a great deal. In the fourth, each class has two clumps of scores, so that information has two peaks. The last
# two have a cliff. In one, no case scores below a certain value, and in the other no non-case scores above one.

# %% tags=["parameters"]
size = 200  # subjects in a study
prevalence = 0.3
repetitions = 200  # studies for each model


# %% tags=["hide-input"]
def create_mixture(means, weight):
    return stats.Mixture([stats.Normal(mu=mean, sigma=0.3) for mean in means], weights=[weight, 1 - weight])


models = {
    "Our forecast": (paper.CASES, paper.NONCASES),
    "Equal spreads": (stats.norm(1.5), paper.NONCASES),
    "Weak and skewed": (stats.chi2(10), stats.chi2(7)),
    "Two peaks": (create_mixture([1, 3], 0.5), create_mixture([0, 2], 0.6)),
    "Cases start abruptly": (stats.expon(0.5), stats.expon()),
    "Non-cases stop abruptly": (stats.norm(1, 0.6), stats.uniform(-1, 2)),
}
design = {"size": size, "prevalence": prevalence, "repetitions": repetitions}
losses = {name: (1 - information_kept(*pair, **design)).mean(axis=0) for name, pair in models.items()}
rows = [[name, *(f"{loss:.1%}" for loss in means)] for name, means in losses.items()]
paper.tabulate(["Model", "Study's own optimum", "Bagged, with guards", "Bagged, no guards"], rows)
worsened_models = [name.lower() for name, (empirical, steadied, _) in losses.items() if steadied > empirical]
paper.say(
    f"Each entry is the mean loss over {repetitions:,} studies of {size:,}",
    f"subjects at prevalence {prevalence:g}. ",
    f"With guards, bagging does worse than the study's own optimum on: {'; '.join(worsened_models)}."
    if worsened_models
    else "With guards, bagging does no worse than the study's own optimum on any model.",
)

# %% [markdown] tags=["teaching"]
# On smooth models, bagging often removes a third of the loss or more. Do not expect as much from real data. In
# [a benchmark](../docs/methods.md#The-steadied-threshold) on real data sets, it removed about a fifth of the loss on
# average, and made things worse in about three data sets of ten.
#
# ## What to remember
#
# The bagged threshold is a second opinion. It helps most when the score is a smooth measurement whose information has
# one peak, and it can do harm at a sharp edge. A report gives both thresholds, and its corrected figures belong to the
# study's own optimum.
#
# ## Exercises
#
# **1.** A trial has two equally high peaks, at thresholds 1 and 3, with a deep valley between them. What would plain
# bagging give?

# %% tags=["teaching", "remove-input"]
paper.answer(
    "About half of the resamples would choose each peak, so their average would lie in the valley, and be worse than",
    "either. Choose one of the peaks by what each rule does.",
)
paper.check_prose(trial.size, [1, 3])

# %% [markdown] tags=["teaching"]
# **2.** Replace every score in the trial by $e^{\text{score}}$. Does the bagged rule spray the same fields? Would the
# plain mean of the resamples' thresholds?

# %% tags=["teaching", "remove-input"]
transformed = bootstrap(Predictor.from_scores(np.exp(scores), np.arange(200) < 70), prevalence=0.35, rng=0)
sprayed = [np.sum(scores > boot.steadied), np.sum(np.exp(scores) > transformed.steadied)]
by_mean = [np.sum(scores > boot.thresholds.mean()), np.sum(np.exp(scores) > transformed.thresholds.mean())]
assert sprayed[0] == sprayed[1] and by_mean[0] != by_mean[1]
paper.answer(
    f"The bagged rule sprays the same {sprayed[0]} fields on both scales. "
    f"The mean of the thresholds sprays {by_mean[0]}",
    f"on one and {by_mean[1]} on the other, because stretching the scale gives high thresholds more pull.",
)

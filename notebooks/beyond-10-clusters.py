# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"] keywords=["clusters", "design effect"]
# # Five visits are not five fields
#
# *Practice. The data here are simulated.*

# %% [markdown] tags=["teaching"]
# You cannot afford 300 fields, so you visit 60 of them five times each. The spreadsheet has 300 rows. Is it as good as
# 300 fields?
#
# It would be, if each visit were a fresh draw. But a field that scores high today scores high next week. Rows that
# belong together like this form a **cluster**, as do the plots of one season or the samples from one patient. If the
# five visits agreed exactly, you would have 60 observations, each typed five times.
#
# Real visits lie in between. Their **correlation**, $\rho$, runs from none for fresh draws to one for exact copies. The
# *standard error* of a result is how much it would vary from trial to trial, and its square is the *variance*. With $m$
# visits to each field, the variance of a mean is multiplied by the **design effect**
# ([Kish 1965](../docs/bibliography.md#Kish-1965)):
#
# $$1 + (m - 1)\,\rho.$$
#
# With five visits and a correlation of 0.8 that is 4.2, so the 300 rows are worth about 71 independent fields.
#
# ## Let the fields speak for themselves
#
# You need not know $\rho$. Use the [bootstrap](../docs/glossary.md#Bootstrap), but resample whole *fields* and not
# rows, and see how much the answer varies. The file `simulated_fields.csv` holds such a trial, drawn from our forecast.
# Each field's five visits are in consecutive rows.

# %%
import numpy as np
import pandas as pd

from infocut import Predictor, auc_interval, paper, select_strategy

paper.use_theme()

# %% tags=["teaching"]
data = pd.read_csv(paper.project_root() / "examples" / "simulated_fields.csv")
scores, is_case = data.risk_score.to_numpy(), data.outcome.map({"diseased": 1, "healthy": 0}).to_numpy()

rng, rows_of_field = np.random.default_rng(0), np.arange(300).reshape(60, 5)
resamples = [rng.choice(rows_of_field, 60).ravel() for _ in range(1000)]
areas = [Predictor.from_scores(scores[rows], is_case[rows]).auc for rows in resamples]
print(f"Standard error of the AUC, by resampling fields: {np.std(areas):.3f}")

for label, clusters in {"told of the fields": data.field, "not told": None}.items():
    sample = Predictor.from_scores(scores, is_case, clusters=clusters)
    print(f"By the package, {label}: {auc_interval(sample).se:.3f}")

# %% tags=["teaching", "remove-input"]
assert (data.field[::5].to_numpy() == data.field.to_numpy()[rows_of_field].T).all()
assert paper.reads(np.std(areas) / auc_interval(sample).se, "2")
row_count, field_count, design_effect = len(data), data.field.nunique(), 1 + 4 * 0.8
paper.check_prose(
    [row_count, field_count, row_count, row_count, field_count],
    [0.8, design_effect, row_count, row_count / design_effect],
)

# %% [markdown] tags=["teaching"]
# Ignoring the fields makes the standard error about half of what it should be. With `clusters=`, the package uses the
# variance of [Obuchowski (1997)](../docs/bibliography.md#Obuchowski-1997) for the [AUC](../docs/glossary.md#AUC), and
# resamples whole clusters in the bootstrap. The curves and the best threshold stay as they were, but the intervals
# change, and so does the correction for [optimism](../docs/glossary.md#Optimism).
#
# ## The verdict can change
#
# Does this trial show that the forecast pays? We ask for its [gain](../docs/glossary.md#Gain) at a
# [threshold probability](../docs/glossary.md#Threshold-probability) of 30%, as in [lesson](practice-bootstrap.py).

# %% tags=["teaching"]
for label, clusters in {"Told of the fields": data.field, "Not told": None}.items():
    sample = Predictor.from_scores(scores, is_case, clusters=clusters)
    decision = select_strategy(sample, threshold_probability=0.3, prevalence=0.35, rng=0)
    gain = decision.incremental_net_benefit
    print(
        f"{label}: gain {1000 * gain.value:.0f} ({1000 * gain.low:.0f} to {1000 * gain.high:.0f}), {decision.strategy}"
    )

# %% tags=["teaching", "remove-input"]
clustered = Predictor.from_scores(scores, is_case, clusters=data.field)
assert (select_strategy(clustered, 0.3, prevalence=0.35, rng=0).strategy, decision.strategy) == ("inconclusive", "test")
paper.check_prose(0.3)

# %% [markdown] tags=["teaching"]
# Taken as independent, the rows seem to settle the matter. Taken as they really are, they do not. We happen to know
# that this forecast does pay, but sixty fields were too few to show it, and the narrow interval claims a certainty that
# the trial has not earned.

# %% [markdown]
# ## How often the interval is right

# %% [markdown] tags=["teaching"]
# A [confidence interval](../docs/glossary.md#Confidence-interval) is only as good as its standard error. We simulate
# many such trials, and count how often each kind of interval holds the true AUC.

# %% tags=["parameters"]
correlation = 0.8  # between two visits to one field
visits = 5
n_fields = 60
repetitions = 400  # simulated trials

# %% tags=["hide-input"]
rng, field = np.random.default_rng(1), np.arange(n_fields).repeat(visits)
diseased, bounds = field < 0.35 * n_fields, []
for _ in range(repetitions):
    z = np.sqrt(correlation) * rng.normal(size=n_fields)[field] + np.sqrt(1 - correlation) * rng.normal(size=len(field))
    drawn = np.where(diseased, 1.134 + 1.704 * z, z)
    areas = [auc_interval(Predictor.from_scores(drawn, diseased, clusters=clusters)) for clusters in (None, field)]
    bounds.append([[area.low, area.high] for area in areas])
ends = np.swapaxes(bounds, 0, 1)
is_covered = (ends[..., 0] <= paper.FORECAST.auc) & (ends[..., 1] >= paper.FORECAST.auc)

figure, axes = paper.panels(1, 2, height=3, share=True)
for ax, intervals, right, label in zip(
    axes, ends[:, :30], is_covered, ["Rows taken as independent", "Fields as clusters"], strict=True
):
    for trial, (interval, is_right) in enumerate(zip(intervals, right, strict=False), 1):
        style = {"color": "C0", "linewidth": 1.2} if is_right else {"color": "C1", "linewidth": 2.4}
        ax.plot([trial, trial], interval, solid_capstyle="butt", **style)
    ax.axhline(paper.FORECAST.auc, color="black", linestyle=":", linewidth=0.8)
    ax.set(xlabel="Trial", ylabel="AUC")
    paper.title(ax, label)
paper.outer_labels(axes)
caption = f"""95% intervals for the AUC in the first trials of {n_fields} fields with {visits} visits each. The dotted
line is the truth, and thick orange intervals miss it. Over {repetitions:,} trials, it was held
{is_covered[0].mean():.0%} of the time in A and {is_covered[1].mean():.0%} in B."""
paper.show(figure, "more/beyond-10-clusters", caption=caption)

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# Repeated visits to one field are worth less than visits to different fields. (Clusters that pair cases with non-cases
# can narrow an interval instead, so name the clusters either way.) Give `--cluster` the largest unit whose members
# share their luck, which may be the season and not the field. When visits are strongly correlated, more clusters help
# far more than more visits. And with fewer than 30 clusters, even the widened intervals are rough. Fewer than five are
# refused. If you have only a few seasons, cluster by field, compare the seasons with `--by`, and say that your
# intervals hold for those seasons only.
#
# ## Exercises
#
# **1.** You can pay for 300 more visits. Should you visit the same 60 fields five more times each, or 60 new fields
# five times each? Take a correlation of 0.8.

# %% tags=["teaching", "remove-input"]
paper.answer(
    f"Ten visits to 60 fields are worth 600 / (1 + 9 × 0.8) = {600 / (1 + 9 * 0.8):.0f} independent fields, up from "
    f"{300 / design_effect:.0f}.",
    f"Five visits to 120 fields are worth {600 / (1 + 4 * 0.8):.0f}.",
)
paper.check_prose(30, [300, 60, 60, 0.8])

# %% [markdown] tags=["teaching"]
# **2.** Fields in the same season share its weather, with a correlation of only 0.1. For estimating the mean score,
# what are 300 fields from three seasons worth?

# %% tags=["teaching", "remove-input"]
paper.answer(
    f"300 / (1 + 99 × 0.1) = {300 / (1 + 99 * 0.1):.0f} independent fields. "
    "A weak correlation matters when clusters are large.",
    "That is for a mean. The AUC compares fields with each other, so weather that lifts a whole season's scores",
    "matters much less to it. It does move the sensitivity and specificity at any fixed threshold.",
    "But three seasons are too few to measure any of this, so `infocut` would refuse to give an interval.",
)
paper.check_prose(0.1, 300)

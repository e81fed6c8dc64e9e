# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["appendix"] keywords=["small study"]
# # Which criterion suits a small study?
#
# *Appendix. The findings here come from simulation.*

# %% [markdown] tags=["teaching"]
# You can afford a trial of only 200 fields, and you want the threshold that will be most informative on next year's.
# Should you choose it by [information](../docs/glossary.md#Mutual-information)?
#
# Not always. Information gives great weight to a result that is nearly certain, so a chance run of one class in a tail
# can pull its optimum a long way. [Youden's index](../docs/glossary.md#Youden's-index) usually aims at another
# threshold, but on smooth scores it tends to vary less from trial to trial. We can compare the two by their
# [loss](../docs/glossary.md#Loss), the share of the attainable information that a chosen threshold gives up. The
# function `simulate` runs the loop of [lesson](practice-sample-size.py) for both criteria.

# %%
import numpy as np
import pandas as pd
import seaborn as sns

from infocut import Predictor, best_threshold, paper
from infocut.simulation import MAX_SIZE, simulate

paper.use_theme()


# %% tags=["teaching"]
def compute_mean_losses(cases, noncases, p, size):
    trials, _ = simulate(cases, noncases, sizes=[size], prevalences=[p], repetitions=3000)
    model = Predictor.from_distributions(cases, noncases)
    kept = model.table(trials.threshold.to_numpy(), p).information / best_threshold(model, prevalence=p).value
    return trials.assign(loss=1 - kept).groupby("criterion").loss.mean()


means = compute_mean_losses(paper.CASES, paper.NONCASES, p=0.35, size=200)
print(f"Chosen by information, the mean loss is {means.information:.1%}. By Youden's index it is {means.youden:.1%}.")

# %% [markdown] tags=["teaching"]
# For our forecast, information wins. But try two of the [information paper's scenarios](information-2.2-roc.py) as
# well. The smaller loss in each row is in bold. The last column is the loss of Youden's *target*: the threshold that it
# would find with endless subjects.

# %% tags=["teaching", "remove-input"]
settings = [
    ("example-5", 0.35, 200),
    ("scenario-2", 0.3, 200),
    ("scenario-1", 0.3, 200),
    ("scenario-1", 0.9, 200),
    ("scenario-1", 0.9, 50),
]
rows, winners = [], []
for name, p, size in settings:
    example = paper.load_scenario(name)
    means = compute_mean_losses(example.cases.frozen, example.noncases.frozen, p, size)[["information", "youden"]]
    target, best = (best_threshold(example.model, criterion, prevalence=p) for criterion in ("youden", "information"))
    cells = [f"**{loss:.1%}**" if loss == means.min() else f"{loss:.1%}" for loss in means]
    label = "Our forecast" if name == "example-5" else example.title
    rows.append(
        [f"{label}, prevalence {paper.pct(p)}", size, *cells, f"{1 - target.table.information / best.value:.1%}"]
    )
    winners.append(means.idxmin())
paper.tabulate(["Model", "Size", "By information", "By Youden's index", "Youden's target"], rows)
forecast_target_loss = rows[0][-1]
assert winners == ["information", "youden", "youden", "information", "youden"]
paper.check_prose(200)

# %% [markdown] tags=["teaching"]
# **In the second and third rows, Youden's threshold keeps more information than the information threshold does.** The
# last column shows why. There its target is nearly as good as the best threshold, so all that matters is which
# criterion scatters less. For our forecast its target is poor, and no number of fields will mend that.
#
# The winner is not a property of the score alone. In the fourth row only the prevalence has changed. The most
# informative threshold has moved with it and Youden's has not, so information wins. In the fifth row the study is
# smaller, the scatter matters more, and Youden's wins again.
#
# So we offer no rule of thumb. Write down distributions like the scores that you expect, and give them to
# `compute_mean_losses` with your own prevalence and size. (It takes subjects as they come, so it does not describe a
# study that seeks out extra cases.) Whichever criterion you use, report the threshold's interval.

# %% [markdown] tags=["teaching"]
# ## A gap between the scores
#
# A very sharp score has one more problem in a small study. The two classes may not overlap at all, and then every
# threshold in the gap between them gives the same table. The package takes the end of the gap that is next to the
# non-cases, and a report adds the next observed value, which is the other end. Does it matter where in the gap you cut?
# We try Scenario 4, first with few non-cases and then with few cases, and measure the loss at a prevalence of one half.

# %% tags=["teaching"]
sharp, rng, gap_losses = paper.load_scenario("scenario-4"), np.random.default_rng(0), []
best = best_threshold(sharp.model, prevalence=0.5)
for case_count in 45, 5:
    rows, is_case = [], np.arange(50) < case_count
    for shares in rng.random((500, 50)):
        scores = np.where(is_case, sharp.cases.frozen.ppf(shares), sharp.noncases.frozen.ppf(shares))
        observed = best_threshold(Predictor.from_scores(scores, is_case), prevalence=0.5).threshold
        rows.append([observed, (observed + scores[scores > observed].min()) / 2])
    at_end, midway = 1 - sharp.model.table(rows, 0.5).information.mean(axis=0) / best.value
    gap_losses.append([at_end, midway])
    print(f"{case_count} cases in 50: the mean loss is {at_end:.0%} at the non-cases' end, and {midway:.0%} midway")

# %% [markdown] tags=["teaching"]
# It matters, and neither choice always wins. The better one depends on the sizes of the two classes and on the
# prevalence. The best threshold may even lie outside the gap, since a few subjects do not show how far their class
# reaches. So even a perfect table does not tell you just where to cut. Report both ends of the gap, and run this loop
# on your own design before you pick a point between them.

# %% tags=["teaching", "remove-input"]
assert np.argmin(gap_losses, axis=1).tolist() == [1, 0]

# %% [markdown]
# ## Simulate a model

# %% [markdown] tags=["teaching"]
# The rest of this page looks more closely at one model, by default Scenario 1. To plan your own study, describe the
# scores that you expect as [a scenario of your own](../docs/your-own-scenario.md), and these results are made for it
# too.
#
# First, how widely do the chosen thresholds scatter? The figure follows the design of
# [Reibnegger and Schrabmair (2014)](../docs/bibliography.md#Reibnegger-and-Schrabmair-2014), who compared criteria in
# this way on the four scenarios. Look for two things in each panel: the width of the bands, which is the scatter, and
# whether the black dots, the targets, move with the prevalence.

# %% tags=["parameters"]
scenario = "scenario-1"
prevalence = None  # None takes the scenario's own, or 0.3 if it states none
sizes = [50, 100, 200]  # subjects in a study
repetitions = 1000  # studies of each size
bootstrapped = 60  # how many of them also get intervals
resamples = 100  # in each bootstrap
planned_sizes = [50, 150, 500, 1500, 5000]
planned_repetitions = 1000
n_jobs = 1

# %% tags=["hide-input"]
source = paper.load_scenario(scenario)
model, requested_prevalence = source.model, source.resolve_prevalence(prevalence, 0.3)
pair, design = (source.cases.frozen, source.noncases.frozen), {"lower_is_case": source.lower_is_case, "n_jobs": n_jobs}
paper.say(str(source))

# Where a class is rare, studies grow by a power of ten until the smallest expects one of its members.
p = float(np.clip(requested_prevalence, 10 / MAX_SIZE, 1 - 10 / MAX_SIZE))
rarer_count = round(min(*sizes, *planned_sizes) * min(p, 1 - p), 9)
growth = 10 ** max(0, int(np.ceil(-np.log10(rarer_count))))
study_sizes, simulated_sizes = (
    sorted({min(growth * size, MAX_SIZE) for size in group}) for group in (sizes, planned_sizes)
)
if p != requested_prevalence:
    paper.say(
        f"A study of {MAX_SIZE:,}, the largest that we simulate, would expect fewer than ten of one class at this",
        f"prevalence. So we take prevalence {p:g}.",
    )

# %% tags=["hide-input"]
prevalences = [share for share in paper.PREVALENCES if 1 <= round(share * min(sizes)) < min(sizes)]
optima, _ = simulate(
    *pair, sizes=sorted({min(sizes), max(sizes)}), prevalences=prevalences, repetitions=repetitions, **design
)
labels = {"information": "Information", "youden": "Youden's J", "psep": "PSEP"}
figure, axes = paper.panels(1, 3, height=2.9, share=True)
for ax, (name, label) in zip(axes, labels.items(), strict=True):
    rows = optima[optima.criterion == name].assign(subjects=optima["size"].map("{:,} subjects".format))
    sns.lineplot(
        rows,
        x="prevalence",
        y="threshold",
        hue="subjects",
        palette=["#56B4E9", "#08306B"][: rows.subjects.nunique()],
        estimator="median",
        errorbar=("pi", 80),
        ax=ax,
    )
    ax.get_legend().remove()
    paper.title(ax, label)
limits = axes[0].get_ylim()
for ax, name in zip(axes, labels, strict=True):
    exact = optima[optima.criterion == name].groupby("prevalence").exact.first()
    ax.plot(
        exact.where(exact.between(*limits)), "o", color="black", markersize=2.5, label="the true optimum", gid="exact"
    )
    ax.set(xlabel="Prevalence", ylabel="Threshold", xlim=(0, 1), xticks=[0.1, 0.5, 0.9])
    ax.ticklabel_format(axis="y", useOffset=False)
paper.outer_labels(axes)
paper.key(figure)
caption = f"""The thresholds that {repetitions:,} studies chose, by each criterion. A line is their median, and its band
holds the middle 80%. The wider a band, the less one study can be trusted. A dot is missing where the true optimum lies
off the plot. A line that strays from the dots shows a bias."""
paper.show(figure, f"more/beyond-4-thresholds--{scenario}", caption=caption)

# %% tags=["remove-input"]
nearest = min(prevalences, key=lambda share: abs(share - p))
chosen = optima[(optima.prevalence == nearest) & (optima["size"] == max(sizes))].groupby("criterion").threshold
spans = {name: " and ".join(map(source.label, chosen.get_group(name).quantile([0.1, 0.9]))) for name in labels}
paper.say(
    f"For example, take {max(sizes):,} subjects at prevalence {nearest:g}. Four studies in five choose a threshold",
    f"between {spans['information']} by information,",
    f"between {spans['youden']} by Youden's index, and between {spans['psep']} by PSEP.",
)

# %% [markdown] tags=["teaching"]
# Scatter matters only as far as it loses information. The next figure turns it into a loss, at one prevalence, for
# studies of growing size. A line that goes on falling is closing in on the best threshold. One that levels off has
# reached a target that is not the best. Where a line drops below the dotted one, the study is large enough for the aim
# of [lesson](practice-sample-size.py).

# %% tags=["hide-input"]
MAX_LOSS = 0.05
# The time grows with the size of a study, so the largest are run less often.
repetition_counts = {size: min(planned_repetitions, max(2_000_000 // size, 20)) for size in simulated_sizes}
planned = pd.concat(
    simulate(*pair, sizes=[size], prevalences=[p], repetitions=count, **design)[0]
    for size, count in repetition_counts.items()
).query("criterion != 'psep'")
kept = model.table(planned.threshold.to_numpy(), p).information / best_threshold(model, prevalence=p).value
planned = planned.assign(loss=np.maximum(1 - kept, 1e-4), criterion=planned.criterion.map(labels))
curves = planned.groupby(["criterion", "size"], as_index=False).loss.quantile(0.8)

figure, ax = paper.panels(height=3.3)
sns.lineplot(curves, x="size", y="loss", hue="criterion", palette=["C0", "C2"], marker="o", ax=ax)
ax.get_legend().remove()
ax.axhline(MAX_LOSS, color="grey", linestyle=":", linewidth=0.8, label=f"the aim: {MAX_LOSS:.0%}")
ax.set(xscale="log", yscale="log", xlabel="Subjects in the study", ylabel="Loss that one study in five exceeds")
ax.set_xticks(simulated_sizes, [f"{size:,}" for size in simulated_sizes])
ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
ax.set_yticks([0.0001, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1])
ax.set_ylim(min(curves.loss.min(), MAX_LOSS) / 1.5, max(curves.loss.max(), MAX_LOSS) * 1.5)
ax.minorticks_off()
paper.key(figure)


def describe_size(curve):
    """Say where a curve of losses falls below the aim for good."""
    is_met = curve.loss[::-1].cummax()[::-1] <= MAX_LOSS
    if is_met.all() or not is_met.any():
        return (
            f"{simulated_sizes[0]:,} subjects or fewer"
            if is_met.all()
            else "more subjects than we tried, if it ever does"
        )
    around = np.log(curve.iloc[[is_met.argmax(), is_met.argmax() - 1]][["loss", "size"]])
    size = np.exp(np.interp(np.log(MAX_LOSS), around.loss, around["size"]))
    return f"about {float(f'{size:.2g}'):,.0f} subjects"


required = {name: describe_size(curve) for name, curve in curves.groupby("criterion")}
caption = f"""The loss of information against the size of the study, for {paper.plain(source.title)} at prevalence
{p:g}. The threshold chosen by information meets the aim with **{required["Information"]}**, and Youden's with
{required[labels["youden"]]}."""
paper.show(figure, f"more/beyond-4-planning--{scenario}", caption=caption)

# %% tags=["remove-input"]
count = max(bootstrapped, 1)
_, intervals = simulate(
    *pair, sizes=study_sizes, prevalences=[p], repetitions=count, bootstrapped=count, resamples=resamples, **design
)
widths = intervals.assign(width=intervals.high - intervals.low).pivot_table("width", "size", "measure", "median")
paper.say(
    f"If your aim is a short interval, these are the typical widths of the 95% intervals at prevalence {p:g}, from end",
    "to end. The two rates are those of the threshold that each study chose by information.",
)
rows = [[f"{size:,}", *(f"{row[name]:.2f}" for name in ("auc", "tpp", "tnp"))] for size, row in widths.iterrows()]
paper.tabulate(["Subjects", "AUC", "Sensitivity", "Specificity"], rows)

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# In a small study, Youden's threshold often keeps more information than the information threshold does. It wins when
# its smaller scatter outweighs what its own target gives up. More subjects shrink the scatter, but they cannot move the
# target. Which wins depends on the score, the prevalence and the size of the study, so simulate your own.
#
# ## Exercises
#
# **1.** For our forecast, would Youden's threshold catch up in a trial of 2,000 fields? Use the table's last column.

# %% tags=["teaching", "remove-input"]
means = compute_mean_losses(paper.CASES, paper.NONCASES, p=0.35, size=2000)
assert means.youden > 5 * means.information
paper.answer(
    f"No. Its loss can only settle on its target's, {forecast_target_loss}. With 2,000 fields it is",
    f"{means.youden:.1%}, while the loss by information has fallen to {means.information:.1%}.",
)
paper.check_prose(2000)

# %% [markdown] tags=["teaching"]
# **2.** Both classes are normal and equally spread, and half of the subjects are cases. Which criterion would you
# expect to do better?

# %% tags=["teaching", "remove-input"]
symmetric = paper.load_scenario("example-1")
means = compute_mean_losses(symmetric.cases.frozen, symmetric.noncases.frozen, p=0.5, size=200)
assert means.youden < means.information
paper.answer(
    "Youden's. By symmetry both aim at the score midway between the two means, so the one that varies less wins. For",
    f"the binormal paper's Example 1 the mean losses are {means.youden:.1%} and {means.information:.1%}.",
)

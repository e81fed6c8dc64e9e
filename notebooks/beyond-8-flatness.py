# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["appendix"]
# # How flat is the optimum?
#
# *Appendix.*

# %% [markdown] tags=["teaching"]
# The search says 1.654, and the growers would rather remember 1.5, or 2. Does it matter?
#
# Threshold 1.5 keeps 99% of the greatest [information](../docs/glossary.md#Mutual-information), and 2 keeps 96%. A
# single best value hides that. It is more useful to report every threshold that keeps, say, 95%.

# %%
import numpy as np
from scipy import stats

from infocut import Predictor, best_threshold, paper, plot_distributions, plot_information

paper.use_theme()

# %% tags=["teaching"]
thresholds = np.linspace(0, 4, 4001)
information = paper.FORECAST.table(thresholds, 0.35).information
near_optimal = thresholds[information >= 0.95 * information.max()]
print(f"By trying:      {near_optimal.min():.2f} to {near_optimal.max():.2f}")

((low, high),) = best_threshold(paper.FORECAST, prevalence=0.35).near(0.95)
print(f"By the package: {low:.2f} to {high:.2f}")

# %% tags=["teaching", "remove-input"]
kept = paper.FORECAST.table([1.5, 2], 0.35).information / information.max()
paper.check_prose([thresholds[information.argmax()], 1.5, 2], [1.5, kept[0], 2, kept[1], 0.95])

# %% [markdown] tags=["teaching"]
# `near` gives a *list* of ranges, because there can be more than one peak. Imagine a disease with two forms, one of
# which scores far higher than the other. Then a low threshold that catches both can tie with a high one that catches
# the severe form cleanly.

# %% tags=["teaching", "hide-input"]
two_forms = stats.Mixture([stats.Normal(mu=1.2, sigma=0.4), stats.Normal(mu=4, sigma=0.5)], weights=[0.57, 0.43])
bimodal = Predictor.from_distributions(two_forms, paper.NONCASES)
ranges = best_threshold(bimodal, prevalence=0.1).near(0.95)
figure, (left, right) = paper.panels(1, 2, height=3)
plot_distributions(bimodal, ax=left)
plot_information(bimodal, 0.1, color="0.25", ax=right)
paper.key(figure)
sensitivities = [paper.pct(bimodal.table(np.mean(ends), 0.1).tpp) for ends in ranges]
assert len(ranges) == 2
caption = f"""A disease with two forms (A) gives two near-optimal ranges (B). One finds about {sensitivities[0]} of the
cases, and the other {sensitivities[1]}. Information cannot choose between them, and the threshold midway is worse than
either."""
paper.show(figure, "more/beyond-8-two-peaks", caption=caption)

# %% [markdown]
# ## A short list of thresholds

# %% [markdown] tags=["teaching"]
# When the costs are unknown, the near-optimal range gives you a short list of thresholds. How different are the rules
# at its two ends? And how much information would you give up if a rate had to reach a set minimum, as in
# [lesson](beyond-6-levels.py)?

# %% tags=["parameters"]
scenario = "example-5"
prevalence = None  # None takes the scenario's own
share = 0.95  # of the greatest information
least = 0.9  # the minimum sensitivity, and the minimum specificity

# %% tags=["hide-input"]
source = paper.load_scenario(scenario)
model, p = source.model, source.resolve_prevalence(prevalence)

# %% tags=["hide-input"]
paper.say(str(source))
best = best_threshold(model, prevalence=p)
ranges = best.near(share)
figure, ax = paper.panels(height=3.4)
plot_information(model, p, signs={"information": best.threshold}, near=share, ax=ax)
paper.key(figure)
spans = paper.listed(f"from {source.label(low)} to {source.label(high)}" for low, high in ranges)
caption = f"Information against the threshold. The thresholds that keep {paper.pct(share)} of the most run {spans}."
paper.show(figure, "more/beyond-8-flatness", caption=caption)

# %% tags=["remove-input"]
listing = {
    "Lowest near-optimal": ranges[0][0],
    "Most information": best.threshold,
    "Highest near-optimal": ranges[-1][1],
}
tables = {name: model.table(threshold, p) for name, threshold in listing.items()}
rows = [[name, source.label(listing[name]), paper.pct(rule.tpp), paper.pct(rule.tnp)] for name, rule in tables.items()]
paper.tabulate(["", "Threshold", "Sensitivity", "Specificity"], rows)
paper.say(f"Across the near-optimal thresholds, sensitivity moves from {rows[0][2]} to {rows[2][2]}.")
sensitive = best_threshold(model, prevalence=p, min_sensitivity=least)
specific = best_threshold(model, prevalence=p, min_specificity=least)
paper.say(
    f"A rule whose sensitivity must be at least {paper.pct(least)} can keep {paper.pct(sensitive.value / best.value)}",
    "of the greatest information.",
    f"One whose specificity must be at least {paper.pct(least)} can keep {paper.pct(specific.value / best.value)}.",
)

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# Report the near-optimal range with any optimum. Its thresholds are alike in information, but they can differ a good
# deal in the cases that they find. If there are two ranges, choose one on other grounds and never average them. The
# range says how little the choice matters on this curve; it is not a confidence interval, which would say how little a
# sample knows about the curve.
#
# ## Exercises
#
# **1.** Thresholds 1.3 and 2 both keep about 95% of our forecast's information. Are they equally good for a grower
# whose threshold probability is 30%? The first flags 161 cases and 63 non-cases, and the second 107 and 15.

# %% tags=["teaching", "remove-input"]
rules = paper.FORECAST.table([1.3, 2], 0.35)
counts = np.array([paper.fields(paper.FORECAST.table(threshold, 0.35))[0] for threshold in (1.3, 2)])
net_cases = counts @ [1, -0.3 / 0.7]
paper.answer(
    f"No. With each false alarm counted as 3/7 of a case, they net {net_cases[0]:.0f} and {net_cases[1]:.0f} cases. A",
    "flat peak in information need not be flat in money.",
)
assert (abs(rules.information / information.max() - 0.95) < 0.015).all()
paper.check_prose([1.3, 2, 0.95, 0.3], counts)

# %% [markdown] tags=["teaching"]
# **2.** The range for 95% is about 0.75 wide. Guess the width of the range for 99%.

# %% tags=["teaching", "remove-input"]
((first, last),) = best_threshold(paper.FORECAST, prevalence=0.35).near(0.99)
paper.check_prose(0.95, high - low, 0.99)
paper.answer(
    f"It is {last - first:.2f}. Near a smooth peak the loss grows as the square of the distance, so a fifth of the "
    "loss",
    "allows 1 / √5 of the width, or nearly half.",
)

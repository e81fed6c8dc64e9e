# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"] keywords=["net benefit", "decision curve", "threshold probability", "cost"]
# # Which threshold saves most money?
#
# *Practice. From here on, the lessons are ours and not the papers'.*

# %% [markdown] tags=["teaching"]
# A spray costs 30, and on a case it saves 100. Which threshold should you give the growers of the 1,000 fields? And is
# the forecast worth using at all?
#
# ## Count the money
#
# Each sprayed case gains 70, and each false alarm loses 30. So we can price any rule. We should also price the two
# strategies that need no forecast: to spray no field, and to spray them all.
#
# | Rule | Cases sprayed | False alarms | Money saved | Net cases |
# |---|---|---|---|---|
# | spray none | 0 | 0 | 0 | 0 |
# | threshold 1.65 | 133 | 32 | 8,350 | 119 |
# | threshold 0.8 | 202 | 138 | 10,000 | 143 |
# | threshold 0 | 261 | 325 | 8,520 | 122 |
# | spray all | 350 | 650 | 5,000 | 71 |
#
# Threshold 1.65 gives the most [information](../docs/glossary.md#Mutual-information), but 0.8 saves more money.
#
# The last column is the money divided by 70, so it counts in cases and needs no currency. Each false alarm cancels
# 30/70 of a case. With $t$ for the [threshold probability](../docs/glossary.md#Threshold-probability), here 30%, that
# fraction is $t / (1 - t)$. The net cases for each field are called the **net benefit**
# ([Vickers and Elkin 2006](../docs/bibliography.md#Vickers-and-Elkin-2006)). With $p$ for the
# [prevalence](../docs/glossary.md#Prevalence),
#
# $$\text{net benefit} = p\,\mathrm{TPP} - (1 - p)\,\mathrm{FPP}\,\frac{t}{1 - t}.$$
#
# Without a forecast you would spray all, and net 71 cases. So the forecast deserves credit only for what it adds to
# that. This is its **incremental net benefit**, or **gain** for short: the net benefit, less that of the better of
# treating all and treating none. If getting a score costs something, the gain must cover that too. Let us try every
# threshold.

# %%
import numpy as np

from infocut import best_threshold, paper, plot_decision_curve, plot_posterior_probability, select_strategy

paper.use_theme()

# %% tags=["teaching"]
thresholds = np.linspace(-4, 5, 901)
tpp, fpp = paper.CASES.sf(thresholds), paper.NONCASES.sf(thresholds)
net_benefits = 0.35 * tpp - 0.65 * fpp * 0.3 / 0.7
spray_all = 0.35 - 0.65 * 0.3 / 0.7
best, gain = thresholds[net_benefits.argmax()], net_benefits.max() - spray_all
print(f"By trying:      threshold {best:.2f} gains {1000 * gain:.0f} cases in 1,000 fields")

decision = select_strategy(paper.FORECAST, threshold_probability=0.3, prevalence=0.35)
gain = decision.incremental_net_benefit.value
print(f"By the package: threshold {decision.threshold:.2f} gains {1000 * gain:.0f}")

# %% tags=["teaching", "remove-input"]
listed = [1.65, 0.8, 0, -50]
outcomes = np.array([paper.fields(paper.FORECAST.table(threshold, 0.35))[0] for threshold in listed])
savings = outcomes @ [70, -30]
most_informative = best_threshold(paper.FORECAST, prevalence=0.35)
paper.check_prose(
    [30, 100, 1000, 100 - 30, 30, 0, 0, 0, 0],
    np.delete(np.c_[listed, outcomes, savings, savings / 70], 3 * 5),  # spraying all has no threshold
    [most_informative.threshold, decision.threshold, 70, 30, 70, 30 / 100, 1000 * spray_all],
)

# %% [markdown] tags=["teaching"]
# ## A field's own risk
#
# Why should the best threshold be 0.80? Look at the fields on the border. About 27 of them score between 0.75 and 0.85,
# and 30% of those are cases. That is the risk of a field with just this score, its **posterior probability**. It is not
# the PPV, which is the average risk of *all* the fields above the threshold. (The papers call that a posterior
# probability too: the one after a positive result.)
#
# A spray pays on any field whose own risk is above 30%, and loses on any whose risk is below. So **the best threshold
# is where a field's own risk rises through the threshold probability**. If you raised it, you would drop fields that
# were worth spraying. If you lowered it, you would add fields that were not. (If the risk rises through that level more
# than once, take the crossing with the greatest net benefit.)
#
# To compute the risk at one score, use Bayes' rule with the heights of the two classes' curves, their
# [densities](../docs/glossary.md#Density), in place of their shares. In code, the density is `pdf`.

# %% tags=["teaching"]
cases, noncases = 0.35 * paper.CASES.pdf(0.8), 0.65 * paper.NONCASES.pdf(0.8)
print(f"By hand:        {cases / (cases + noncases):.3f}")
print(f"By the package: {paper.FORECAST.posterior_probability(0.8, 0.35):.3f}")

# %% tags=["teaching", "hide-input"]
figure, (risk, benefit) = paper.panels(1, 2, height=3.2)
plot_posterior_probability(paper.FORECAST, 0.35, threshold_probability=0.3, name="{:.2f}".format, ax=risk)
benefit.plot(thresholds, 1000 * net_benefits, label="use the forecast")
benefit.axhline(1000 * spray_all, color="grey", linestyle="--", linewidth=1, label="spray all")
paper.mark(benefit, "chosen", best, 1000 * net_benefits.max(), f"{best:.2f}")
benefit.set(xlabel="Threshold", ylabel="Net cases in 1,000 fields", ylim=(0, 170))
benefit.legend(loc="upper right")
for ax in risk, benefit:
    ax.set_xlim(-4, 5)
caption = """A: a field's own risk against its score. It rises through the threshold probability, 30%, at the diamond.
B: the net benefit peaks at that same score."""
paper.show(figure, "more/beyond-7-own-risk", caption=caption)

# %% [markdown] tags=["teaching"]
# ## When no threshold pays
#
# Panel A holds a warning. The risk also rises on the far left, because our cases supply the very lowest scores too (the
# [hook](../docs/glossary.md#Hook)). A threshold leaves those fields unsprayed, and that can cancel all that it saves.
#
# Take a cheaper spray, with a threshold probability of 20%. A field's own risk rises through 20% just below a score of
# 0, and that threshold nets 180 cases. But spraying all nets 188. No threshold does better, so this grower should spray
# all. (A rule that sprayed both tails, and spared only the middle scores, would net 191. That small gain rests on the
# least certain part of the model.) The crossing only gives you a candidate. Always compare it with treating all and
# treating none, as `select_strategy` does.

# %% tags=["teaching"]
print(select_strategy(paper.FORECAST, threshold_probability=0.2, prevalence=0.35).strategy)

# %% tags=["teaching", "remove-input"]
band = -1000 * np.diff(paper.FORECAST.table([0.75, 0.85], 0.35).joint[0]).ravel()
crossing = thresholds[(thresholds > -0.5) & (paper.FORECAST.posterior_probability(thresholds, 0.35) > 0.2)][0]
assert -0.1 < crossing < 0
is_worth_spraying = paper.FORECAST.posterior_probability(thresholds, 0.35) > 0.2
spared = paper.FORECAST.table(thresholds[~is_worth_spraying][[0, -1]], 0.35).net_benefit(0.2)
both_tails = 1000 * (paper.FORECAST.table(-50, 0.35).net_benefit(0.2) + spared[1] - spared[0])
paper.check_prose(
    [decision.threshold, band.sum(), 0.75, 0.85, band[0] / band.sum(), 0.3],
    [0.2, 0.2, 0, *1000 * paper.FORECAST.table([crossing, -50], 0.35).net_benefit(0.2)],
    both_tails,
)

# %% [markdown] tags=["teaching"]
# ## Where the papers' measures fit
#
# Growers differ in their costs. Suppose that you can publish only one rule for them all, threshold 1.65. Its two risks
# are 26% and 81%, so it gains something for every grower whose threshold probability lies between those. A grower
# outside that range ignores the result, and neither gains nor loses. Panel A below shows what each grower gains.

# %% tags=["teaching", "hide-input"]
rule = paper.FORECAST.table(1.65, 0.35)
probabilities = np.linspace(0.001, 0.999, 2000)
gains = np.maximum(rule.incremental_net_benefit(probabilities), 0)
figure, (plain, weighted) = paper.panels(1, 2, height=2.9)
plain.plot(probabilities, 1000 * gains)
ends = rule.one_minus_npv, rule.ppv
plain.plot(ends, [-8] * 2, "|-", color="C3", label=f"PSEP, {rule.psep:.2f}")
plain.set(xlim=(0, 1), xlabel="Threshold probability, t", ylabel="Gain, in cases for 1,000 fields")
weighted.plot(probabilities, gains / probabilities)
weighted.fill_between(
    probabilities, gains / probabilities, alpha=0.25, label=f"information, {rule.information:.3f} nats"
)
weighted.set(xlim=(0, 1), xlabel="Threshold probability, t", ylabel="Gain for one field, divided by t")
for ax in plain, weighted:
    ax.legend(loc="upper right")
caption = """A: what threshold 1.65 gains for each grower. The hill's two feet are the rule's point on the PROC curve,
and its width is PSEP. B: divide the gain for one field by its threshold probability, and the shaded area is the mutual
information."""
paper.show(figure, "more/beyond-7-gain", caption=caption)

# %% [markdown] tags=["teaching"]
# This one picture ties the book together. The [PROC curve](../docs/glossary.md#PROC-curve) tells you *who* gains from a
# rule. [PSEP](../docs/glossary.md#PSEP) is the width of that range, and ignores how much they gain. **Information adds
# up the gains of all those growers**, in net cases, giving each the weight $1 / t$. That is exact, and it is a case of
# a general result on scoring forecasts ([Schervish 1989](../docs/bibliography.md#Schervish-1989)). We can check it by
# adding up the area.

# %% tags=["teaching"]
rule = paper.FORECAST.table(1.65, 0.35)
probabilities = np.linspace(0.001, 0.999, 2000)
gains = np.maximum(rule.incremental_net_benefit(probabilities), 0)  # nobody has to use the rule
print(
    f"The area is {np.trapezoid(gains / probabilities, probabilities):.4f}, and the information {rule.information:.4f}"
)

# %% [markdown] tags=["teaching"]
# So information is a reasonable default when you do not know people's costs: it counts every grower who can gain, and
# how much. But it is not free of assumptions. Its weight is one particular guess at who the growers are, and another
# guess picks another threshold. Suppose instead that every cost of a spray, from nothing up to the whole saving, is
# equally common. The threshold that saves most money in total is then 1.61, which is hardly different. But at a
# prevalence of 1% it would be 3.17, against 2.20 by information.
#
# If you know something about the costs, use it. Suppose that the growers' threshold probabilities are spread evenly
# from 20% to 40%, and that each follows the rule only if it pays. Then the threshold that saves most money is 0.87, and
# not 1.65. The information optimum is exactly right only for a grower whose threshold probability is 54%, the risk of a
# field that scores 1.65.


# %% tags=["teaching", "remove-input"]
def find_best_shared_threshold(growers, prevalence):
    """Return the threshold that saves most money in total. A net case is worth 1 - t of the saving on a case."""
    gains = paper.FORECAST.table(thresholds, prevalence).incremental_net_benefit(growers[:, None])
    return thresholds[((1 - growers) @ np.maximum(gains, 0)).argmax()]


for_all = [find_best_shared_threshold(probabilities, prevalence) for prevalence in (0.35, 0.01)]
for_some = find_best_shared_threshold(np.linspace(0.2, 0.4, 401), 0.35)
border_risk = paper.FORECAST.posterior_probability(most_informative.threshold, 0.35)
paper.check_prose(
    [1.65, *ends, for_all[0], 0.01, for_all[1], best_threshold(paper.FORECAST, prevalence=0.01).threshold],
    [0.2, 0.4, for_some, 1.65, border_risk, 1.65],
)

# %% [markdown]
# ## The decision curve

# %% [markdown] tags=["teaching"]
# A **decision curve** plots the net benefit against the threshold probability, so that each reader can look up their
# own. Put your own costs into the parameters below, or move them in the [explorer](explorer.py#example-5).

# %% tags=["parameters"]
scenario = "example-5"
prevalence = None  # None takes the scenario's own, or 0.1 if it states none
stake = 0.3  # the threshold probability

# %% tags=["hide-input"]
source = paper.load_scenario(scenario)
model, p = source.model, source.resolve_prevalence(prevalence, 0.1)
paper.say(str(source))
informative, decision = best_threshold(model, prevalence=p), select_strategy(model, stake, prevalence=p)
figure, ax = paper.panels(height=3.6)
plot_decision_curve(model, p, threshold_probability=stake, ax=ax)
plot_decision_curve(informative.table, label="most information", linewidth=1, ax=ax)
caption = f"""The decision curve of {paper.plain(source.title)}. The blue line uses the best threshold for each grower,
and the orange one gives them all the most informative threshold, {source.label(informative.threshold)}. The vertical
line is a threshold probability of {paper.pct(stake)}. A rule is worth having where its line is above those for treating
all and treating none. A net benefit of 0.1 is 100 net cases in 1,000 subjects."""
paper.show(figure, "more/beyond-7-decisions", caption=caption)

# %% tags=["remove-input"]
default = "treating all" if decision.default == "treat_all" else "treating none"
best_gain = 1000 * decision.incremental_net_benefit.value
informative_gain = 1000 * informative.table.incremental_net_benefit(stake)
paper.say(
    f"At a threshold probability of {paper.pct(stake)}, the better strategy without a test is {default}.",
    f"Threshold {source.label(decision.threshold)} improves on it most, by {best_gain:.0f} net cases in 1,000 subjects."
    if best_gain >= 0.5
    else "No threshold does noticeably better.",
    f"The most informative threshold {'gains' if informative_gain >= 0 else '**loses**'} {abs(informative_gain):.0f}.",
)

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# If you know your threshold probability, even roughly, choose the threshold with the greatest net benefit. Check that
# it beats treating all and treating none, because it may not. If it does, it lies where a subject's own risk rises
# through that probability. Information is a reasonable default when one rule must serve people whose costs you do not
# know. Publish that rule's two risks so that each of them can decide.
#
# ## Exercises
#
# **1.** A dearer spray costs 50, and still saves 100. Use the counts in the first table to find the net cases for each
# of its five rows. Which is best now?

# %% tags=["teaching", "remove-input"]
net_cases = outcomes @ [1, -1]
paper.answer(
    "The threshold probability is 50%, so a false alarm cancels a whole case. From the top, the rows net 0,",
    f"{paper.listed(f'{count}'.replace('-', '−') for count in net_cases)}.",
    "Threshold 1.65 is now the best of them, and the strategy to beat is spraying none.",
)
assert net_cases.argmax() == 0
paper.check_prose(50, 100)

# %% [markdown] tags=["teaching"]
# **2.** A doctor would do up to twenty biopsies to find one cancer. What is her threshold probability? How many
# needless biopsies are as bad as one missed cancer?

# %% tags=["teaching", "remove-input"]
paper.answer(
    f"One in twenty, or {1 / 20:.0%}. Of those twenty biopsies, {20 - 1} are needless, so a missed cancer is as bad as",
    f"{20 - 1} of them.",
)

# %% [markdown] tags=["teaching"]
# **3.** For which grower is threshold 1.65 exactly as good as spraying none?

# %% tags=["teaching", "remove-input"]
assert abs(rule.net_benefit(rule.ppv)) < 1e-12
paper.answer(
    f"For one whose threshold probability equals its PPV, {paper.pct(rule.ppv)}. For her, the sprays on the positive",
    "fields just pay for themselves.",
)
paper.check_prose(1.65)

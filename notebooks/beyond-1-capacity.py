# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["appendix"]
# # What capacity does and does not tell you
#
# *Appendix.*

# %% [markdown] tags=["teaching"]
# A maker quotes a test's [capacity](../docs/glossary.md#Channel-capacity), the most information that it gives at any
# prevalence. How much of that will you get? And in [lesson](information-3-results.py), why did the best of only nine
# prevalences come so close to it?
#
# Take the forecast at threshold 1.65, and let the number of cases in the 1,000 fields vary.

# %%
import numpy as np
from scipy.special import expit
from scipy.stats import bernoulli

from infocut import Table, paper

paper.use_theme()

# %% tags=["teaching"]
test = paper.FORECAST.table(1.65, 0.35)
for cases in 300, 400, 500, 600:
    information = test.at(cases / 1000).information
    print(f"{cases} cases: {information:.4f} nats, or {information / test.capacity:.1%} of capacity")
print(f"Capacity {test.capacity:.4f}, with {1000 * test.capacity_prevalence:.0f} cases")

# %% [markdown] tags=["teaching"]
# Information makes a hill over the prevalence. The hill has a flat top, so being 50 cases off costs only about 1%. And
# the top is not far from one half, where the doubt is greatest. Is that so for every test?

# %% tags=["teaching", "remove-input"]
off_peak = test.at(test.capacity_prevalence + np.array([-0.05, 0.05])).information
paper.check_prose([1.65, 1000], [50, 1 - off_peak.min() / test.capacity])

# %% [markdown]
# ## Every possible test

# %% tags=["parameters"]
steps = 301  # sensitivities to try, and as many specificities

# %% tags=["hide-input"]
prevalences = np.linspace(0, 1, 501)
figure, (hills, rare) = paper.panels(1, 2, height=3.2)
for sensitivity, specificity in (0.99, 0.6), (0.5, 0.999), (0.8, 0.8):
    hill = Table.from_rates(sensitivity=sensitivity, specificity=specificity, prevalence=prevalences)
    label = f"sensitivity {100 * sensitivity:g}%, specificity {100 * specificity:g}%"
    line = hills.plot(prevalences, hill.information, label=label)[0]
    hills.plot(hill.capacity_prevalence, hill.capacity, "o", color=line.get_color(), markersize=4)
    rare.plot(prevalences[:51], hill.information[:51], color=line.get_color())
hills.set(xlim=(0, 1), ylim=(0, None), xlabel="Prevalence", ylabel="Information (nats)")
rare.set(xlim=(0, 0.1), ylim=(0, None), xlabel="Prevalence", ylabel="Information (nats)")
figure.legend(loc="outside lower center", ncols=2)
caption = """A: the information of three tests at every prevalence. Each dot is a capacity, and all three lie near the
middle. B: the left edge of A, enlarged. Where cases are rare, the test with the greatest capacity is far from the
best."""
paper.show(figure, "more/beyond-1-capacity", caption=caption)

# %% tags=["hide-input"]
rates = expit(np.linspace(-12, 12, steps))  # dense near 0 and 1, where the extremes lie
fpp, tpp = np.meshgrid(rates, rates)
tests = Table.from_rates(sensitivity=tpp[tpp > fpp], specificity=1 - fpp[tpp > fpp], prevalence=0.5)
best_of_nine = np.max([tests.at(p).information for p in paper.PREVALENCES], axis=0)
paper.say(
    f"A test is just a pair of rates, so we tried {tests.tpp.size:,} pairs.",
    f"Their best prevalences run from {tests.capacity_prevalence.min():.3f} to {tests.capacity_prevalence.max():.3f}.",
    f"At one half, the share of the capacity is never under {np.min(tests.information / tests.capacity):.1%}.",
    f"At the best of the paper's nine prevalences it is never under {np.min(best_of_nine / tests.capacity):.1%}.",
)

# %% [markdown] tags=["teaching"]
# This is a known result, and it holds for every test: a prevalence of one half never loses more than about 6% of the
# capacity ([Shulman and Feder 2004](../docs/bibliography.md#Shulman-and-Feder-2004)). With nine prevalences to choose
# from the loss is smaller still, about a hundredth at worst. So the paper's finding holds for any test, and says
# nothing special about its four scenarios.
#
# It also shows the limit of capacity. It describes a test where about half of the subjects are cases, and it can rank
# tests wrongly anywhere else. In the figure, the most sensitive test (blue) has a greater capacity than the most
# specific one (orange). But at a prevalence of 2% it gives under half as much information.

# %% tags=["teaching", "remove-input"]
weak = Table.from_rates(sensitivity=1e-7, specificity=1, prevalence=0.5)
pair = Table.from_rates(sensitivity=[0.99, 0.5], specificity=[0.6, 0.999], prevalence=0.02)
assert pair.capacity[0] > pair.capacity[1] and pair.information[0] < pair.information[1] / 2
paper.check_prose(1 - weak.information / weak.capacity, 0.02)

# %% [markdown] tags=["teaching"]
# ## A formula for capacity
#
# The information paper finds $C$ by a formula, which it cites but does not print. A picture shows where it comes from.
# We go back to threshold 1, as in [lesson](information-3-results.py).
#
# Information works both ways round: it is also how much knowing the state would reduce your doubt about the *result*.
# Write $H$ for [entropy](../docs/glossary.md#Entropy), and $w$ for the share of fields that test positive. Your doubt
# about a field's result is $H(w)$. If you knew its state, it would be $H(\mathrm{TPP})$ for a case and
# $H(\mathrm{FPP})$ for a non-case. As the prevalence runs from none to all, $w$ runs from FPP to TPP, and the average
# of those two doubts moves along a straight line. The information is the gap between the arch and that line.


# %% tags=["teaching", "hide-input"]
def compute_entropy(risk):
    return -risk * np.log(risk) - (1 - risk) * np.log(1 - risk)


rule = paper.FORECAST.table(1, 0.35)
ends, shares = np.array([rule.fpp, rule.tpp]), np.linspace(1e-6, 1 - 1e-6, 500)
best_share = rule.at(rule.capacity_prevalence).joint[0].sum()
figure, ax = paper.panels(height=3)
ax.plot(shares, compute_entropy(shares), label="state unknown")
ax.plot(ends, compute_entropy(ends), "o--", markersize=4, label="state known")
ax.plot([best_share] * 2, compute_entropy(best_share) - np.array([0, rule.capacity]), color="black", label="capacity")
ax.set(xlim=(0, 0.7), ylim=(0.3, 0.75), xlabel="Share that tests positive", ylabel="Doubt about the result (nats)")
ax.legend(loc="lower right")
caption = """Capacity at threshold 1. The dots are at FPP and TPP. The gap is widest where the arch runs parallel to the
line."""
paper.show(figure, "more/information-3-capacity", caption=caption)

# %% [markdown] tags=["teaching"]
# The line's slope is
#
# $$k = \frac{H(\mathrm{TPP}) - H(\mathrm{FPP})}{\mathrm{TPP} - \mathrm{FPP}}.$$
#
# The arch's slope at $w$ is $\ln ((1 - w) / w)$, so the two are parallel at $w = 1 / (1 + e^k)$. The gap there is
#
# $$C = \ln (1 + e^{-k}) + k\,\mathrm{FPP} - H(\mathrm{FPP}).$$
#
# At threshold 1 our forecast has TPP = 0.531 and FPP = 0.159, whose entropies are 0.691 and 0.438. So $k = 0.68$ and
# $C = 0.080$, as a search over prevalences finds too.

# %% tags=["teaching"]
rule = paper.FORECAST.table(1, 0.35)
slope = (bernoulli(rule.tpp).entropy() - bernoulli(rule.fpp).entropy()) / (rule.tpp - rule.fpp)
capacity = np.log(1 + np.exp(-slope)) + slope * rule.fpp - bernoulli(rule.fpp).entropy()
print(f"By the formula {capacity:.4f} nats, and by the package {rule.capacity:.4f}")

# %% tags=["teaching", "remove-input"]
assert np.allclose([capacity, 1 / (1 + np.exp(slope))], [rule.capacity, best_share])
paper.check_prose(1, 1, rule.tpp, rule.fpp, compute_entropy(ends[::-1].round(3)), slope, capacity)

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# Every test tells most at a prevalence near one half, so its capacity is little more than its information there. To
# compare tests, use the prevalence where they will be used, and not their capacities.
#
# ## Exercises
#
# **1.** Only 20 of your 1,000 fields will be cases. How much of its capacity does the forecast deliver at threshold
# 1.65, where its sensitivity is 38% and its specificity 95%?

# %% tags=["teaching", "remove-input"]
rare = test.at(0.02).information
paper.answer(f"{paper.num(rare)} nats of {paper.num(test.capacity)}, or {paper.pct(rare / test.capacity)}.")
paper.check_prose(20, 1000, 1.65, test.tpp, test.tnp)

# %% [markdown] tags=["teaching"]
# **2.** A test has sensitivity and specificity of 90%. Use the formula to find its capacity. At which prevalence is it
# reached?

# %% tags=["teaching", "remove-input"]
symmetric = Table.from_rates(sensitivity=0.9, specificity=0.9, prevalence=0.5)
paper.answer(
    f"H(0.9) and H(0.1) are both {compute_entropy(0.9):.3f}, so k = 0 and C = ln 2 − {compute_entropy(0.9):.3f} = "
    f"{symmetric.capacity:.3f} nats.",
    f"Half of the subjects must test positive, which here means a prevalence of {symmetric.capacity_prevalence:g}.",
)
paper.check_prose(symmetric.tpp)

# %% [markdown] tags=["teaching"]
# **3.** A test never raises a false alarm, but finds only half of the cases. Is its capacity more or less than that?
# (Take $H(0) = 0$.)

# %% tags=["teaching", "remove-input"]
asymmetric = Table.from_rates(sensitivity=0.5, specificity=1, prevalence=0.5)
paper.answer(
    f"Less. Here k = {np.log(2):.3f} / 0.5 = {np.log(2) / 0.5:.3f}, so C = ln {np.exp(asymmetric.capacity):g} = "
    f"{asymmetric.capacity:.3f} nats.",
    f"One subject in five must test positive, which takes a prevalence of {asymmetric.capacity_prevalence:.1f}.",
)

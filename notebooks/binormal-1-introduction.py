# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The binormal paper: an introduction
#
# *Binormal paper, section 1.*
#
# A study of a disease forecast usually reports how many of the diseased crops it caught, and how many of the healthy
# ones it wrongly flagged. A grower wants the reverse: her crop has been flagged, so how likely is it to be diseased?
# Answers of that second kind are called *predictive values*, and studies report them less often.
#
# [Shiu and Gatsonis (2008)](../docs/bibliography.md#Shiu-and-Gatsonis-2008) proposed a plot that shows the predictive
# values at every threshold, the *predictive ROC curve*. Few people took it up, perhaps because it loops and bends in
# ways that are hard to read. [Hughes (2020)](../docs/bibliography.md#Hughes-2020) set out to make it easier. He placed
# it beside three better-known tools: the ROC curve, the index of separation and the leaf plot. To keep the shapes
# clean, he used scores that follow a normal distribution in both groups, which is what *binormal* means.
#
# The next six lessons follow that paper, one for each section, and explain each of these terms as it comes. You do not
# need to have read it.
#
# ## What is theirs and what is ours
#
# Whatever a lesson ascribes to "the paper" is the paper's claim, and a section called "What the paper printed" checks
# it. The story of the fields, the costs and the exercises are ours. So is the thread that runs through the book: that a
# point on this curve tells you *for whom* a test is worth having. Neither paper discusses costs.
#
# ## Where to find each part of the paper
#
# | In the paper | What it shows | Here |
# |---|---|---|
# | Table 1 | the two-by-two table | [lesson](binormal-2-bayes.py) |
# | Table 2, Figure 1 | five examples, and their ROC curves | [lesson](binormal-3.1-roc.py) |
# | Figure 2 | their predictive ROC curves | [lesson](binormal-3.2-proc.py) |
# | Table 3, Figures 3 to 5 | the index of separation, and the leaf plot | [lesson](binormal-3.3-separation.py) |
# | its one displayed equation | mutual information | [lesson](binormal-3.4-information.py) |
# | the discussion | five recommendations | [lesson](binormal-4-recommendations.py) |

# %% tags=["parameters", "remove-input"]
examples = ["example-1", "example-2", "example-3", "example-4", "example-5"]  # the models to list

# %% tags=["remove-input"]
from infocut import paper

paper.say(
    "The paper's examples are pairs of distributions, one for the diseased group (the cases) and one for the rest.",
)
sources = list(map(paper.load_scenario, examples))
paper.tabulate(
    ["Model", "Cases' scores", "Non-cases' scores"],
    [[paper.plain(source.title), source.cases.in_words, source.noncases.in_words] for source in sources],
)
if {"example-1", "example-2"} <= set(examples):
    first, second = (paper.load_scenario(name).prevalence for name in ("example-1", "example-2"))
    paper.say(f"Examples 1 and 2 differ only in the share of subjects who are cases: {first:g} and {second:g}.")

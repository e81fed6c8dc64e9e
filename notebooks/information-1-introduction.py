# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The information paper: an introduction
#
# *Information paper, section 1.*
#
# We now have two pictures of one forecast. The [ROC curve](../docs/glossary.md#ROC-curve) suits the person who made it,
# and the [PROC curve](../docs/glossary.md#PROC-curve) suits the person who must act on it. Each picture has its own way
# to pick a best threshold, and the two ways disagree. Can one measure serve both?
#
# That is the question of
# [Hughes, Kopetzky and McRoberts (2020)](../docs/bibliography.md#Hughes-Kopetzky-and-McRoberts-2020). They build on
# four earlier studies.
#
# | Study | Its curves | How it measures a threshold |
# |---|---|---|
# | [Vermont and others (1991)](../docs/bibliography.md#Vermont-and-others-1991) | ROC and PROC | by probabilities |
# | [Shiu and Gatsonis (2008)](../docs/bibliography.md#Shiu-and-Gatsonis-2008) | PROC | by probabilities |
# | [Reibnegger and Schrabmair (2014)](../docs/bibliography.md#Reibnegger-and-Schrabmair-2014) | ROC | by probabilities, and by information |
# | [Hughes (2020)](../docs/bibliography.md#Hughes-2020), the binormal paper | ROC and PROC | by both, briefly, for the PROC curve |
#
# They take Reibnegger and Schrabmair's four models, add the PROC curves, and propose
# [mutual information](../docs/glossary.md#Mutual-information) as the one measure. They write for plant pathologists and
# clinicians alike. They leave aside how to adopt a threshold for a particular decision, which is the subject of our
# third part.
#
# ## Where to find each part of the paper
#
# | In the paper | What it shows | Here |
# |---|---|---|
# | section 2.1 | how a trial gives the curves | [lesson](information-2.1-background.py) |
# | Table 1, Figure 1 | four scenarios, and their ROC curves | [lesson](information-2.2-roc.py) |
# | Figures 2 to 5 | their PROC curves at nine prevalences | [lesson](information-2.2-proc.py) |
# | Figure 6, Table 2, Equations 1 to 3 | two rival measures, and three ways to write information | [lesson](information-2.3-measures.py) |
# | Figures 7 to 10 | information at each threshold, and capacity | [lesson](information-3-results.py) |
# | the discussion | subgroups, and how to use an optimum | [lesson](information-4-discussion.py) |

# %% tags=["parameters", "remove-input"]
scenarios = ["scenario-1", "scenario-2", "scenario-3", "scenario-4"]  # the models to list

# %% tags=["remove-input"]
from infocut import paper

paper.say(
    "These are the models, which the paper calls scenarios. The lessons draw them, so you need not know the families.",
    "Scenario 1's logarithms and Scenario 3's scale are our reading of two gaps in the paper.",
)
sources = list(map(paper.load_scenario, scenarios))
paper.tabulate(
    ["Model", "Cases' scores", "Non-cases' scores"],
    [[paper.plain(source.title), source.cases.in_words, source.noncases.in_words] for source in sources],
)

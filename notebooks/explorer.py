# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Explorer
#
# Run all cells, then choose a set of scores and move the threshold, the prevalence and the threshold probability. This
# is the same explorer as in the site, and it needs no network.
# To explore your own data, add a `Predictor.from_scores(...)` to `predictors`.

# %%
from infocut.explorer import explore
from infocut.paper import describe_explorable, explorable

predictors, prevalences = explorable()
explore(predictors, prevalences, describe_explorable())

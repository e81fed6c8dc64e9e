"""A predictor that is known from a pair of continuous distributions."""

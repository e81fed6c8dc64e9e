"""A predictor that is known from observed scores."""

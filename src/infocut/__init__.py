"""Choose a diagnostic threshold. The public names load on first use."""

lazy from .errors import InputError
lazy from .maths.criteria import misclassification_cost
lazy from .maths.decision import select_strategy
lazy from .maths.inference.bootstrap import bootstrap
lazy from .maths.inference.sample_size import plan_sample_size
lazy from .maths.intervals import count_estimates
lazy from .maths.model.curve_shape import curve_shape
lazy from .maths.multilevel import best_cuts
lazy from .maths.optimization import best_threshold
lazy from .maths.predictor import Predictor
lazy from .maths.sample.auc import auc_interval, partial_auc
lazy from .maths.sample.binormal import fit_binormal
lazy from .maths.sample.comparison import delong_test
lazy from .maths.scoring import information_score
lazy from .maths.table import Table
lazy from .plots.curves import plot_leaf, plot_proc, plot_roc
lazy from .plots.decisions import plot_decision_curve, plot_posterior_probability
lazy from .plots.distributions import plot_distributions
lazy from .plots.profiles import plot_information, plot_predictive_values

__all__ = [
    "InputError",
    "Predictor",
    "Table",
    "auc_interval",
    "best_cuts",
    "best_threshold",
    "bootstrap",
    "count_estimates",
    "curve_shape",
    "delong_test",
    "fit_binormal",
    "information_score",
    "misclassification_cost",
    "partial_auc",
    "plan_sample_size",
    "plot_decision_curve",
    "plot_distributions",
    "plot_information",
    "plot_leaf",
    "plot_posterior_probability",
    "plot_predictive_values",
    "plot_proc",
    "plot_roc",
    "select_strategy",
]

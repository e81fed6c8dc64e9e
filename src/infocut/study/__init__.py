"""One analysis, in one direction: file, columns, one result for each marker, and then text, JSON or a report."""

lazy from .analysis import analyze_study, read_study
lazy from .output.text_output import format_study
lazy from .report.figures import plot_marker

__all__ = ["analyze_study", "format_study", "plot_marker", "read_study"]

"""Format a study's result as text or JSON."""

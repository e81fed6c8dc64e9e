"""Turn lesson sources and params into the notebooks of runs."""

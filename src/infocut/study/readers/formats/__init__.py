"""One reader for each file format. All return a `Sheet`."""

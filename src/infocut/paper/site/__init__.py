"""Build the site from the executed notebooks. This is also the directory of its Sphinx configuration."""

"""Execute the lessons' runs, cache them, and publish their outputs."""

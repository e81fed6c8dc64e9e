"""From a user's file to typed columns: one reader for each format, and then one validation."""

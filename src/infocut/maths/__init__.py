"""The mathematics. It draws nothing and reads no file. Start at `table` and `predictor`."""

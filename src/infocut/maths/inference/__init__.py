"""The uncertainty and the optimism of thresholds that were chosen on a sample."""

"""Speed, as ratios to the peers measured in the same run."""

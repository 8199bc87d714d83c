"""Speed, as ratios to peers in the same run: `pytest bench/speed`."""

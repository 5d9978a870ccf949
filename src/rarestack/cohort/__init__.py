"""From raw rows to labelled partitions: clean, derive, label, split."""

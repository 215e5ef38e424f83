"""From a mark and its verdicts to a diagnosis. Nothing here changes a mark."""

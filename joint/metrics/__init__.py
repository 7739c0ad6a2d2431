"""torchmetrics for mentions, chains and links. Their states are sums, so they add up across devices."""

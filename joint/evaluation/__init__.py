"""Metrics, protocols and intervals. A metric's state is a sum, so it adds up across devices."""

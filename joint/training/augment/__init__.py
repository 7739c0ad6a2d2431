"""Augmentation: texts and KBs of the kinds that users have and the corpora lack."""

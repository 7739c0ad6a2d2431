"""Linked training text that the corpora lack, made of real sentences and facts from the KB."""

"""Entities and unknown names, counted across documents."""

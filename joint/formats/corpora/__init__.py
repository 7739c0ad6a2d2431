"""Annotated corpora and transcripts, one module a format."""

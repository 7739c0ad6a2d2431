"""Pure functions of Documents: votes, span alignment, refining links and resolving pronouns."""

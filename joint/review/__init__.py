"""A person's corrections to Documents, and how they outlast a new prediction."""

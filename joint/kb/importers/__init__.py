"""Entity records from the large public sources."""

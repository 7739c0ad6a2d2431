"""Entity records from tables, datasets and the dumps of Wikipedia and Wikidata."""

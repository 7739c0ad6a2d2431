"""Extended named entities (Rosset et al., 2011): taxonomies, slot errors, speech and agreement."""

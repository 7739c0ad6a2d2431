"""The data of a recipe: public corpora from their pinned commits, and a KB with links from Wikipedia."""

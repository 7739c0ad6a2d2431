"""Each mention's candidates from the KB, with the evidence for them."""

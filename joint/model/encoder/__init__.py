"""The shared encoder, which gives each word a vector."""

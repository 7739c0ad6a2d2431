"""The network: plain modules, one idea a file. `network.py` puts them together."""

"""The network: a folder for each stage, which `network.py` puts together."""

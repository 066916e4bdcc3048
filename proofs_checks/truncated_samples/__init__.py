"""Ilyas, Zampetakis and Daskalakis (2020): claim files and experiments."""

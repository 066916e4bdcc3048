"""Xu et al. (2019): claim files and experiments."""

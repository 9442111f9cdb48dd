"""Faster parts for networks. These import torch, so they are imported only as a model loads."""

__all__ = ["cpu", "prefixes", "resnet", "towers"]

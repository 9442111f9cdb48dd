"""Faster parts for networks. These import torch, so they are imported only as a model loads."""

__all__ = ["cpu", "guessing", "kept", "mapped", "prefixes", "resnet", "towers", "writer"]

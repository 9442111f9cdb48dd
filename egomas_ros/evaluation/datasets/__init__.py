"""Readers of labelled questions."""

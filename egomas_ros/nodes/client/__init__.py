"""Reaches a running team from a program or from another node."""

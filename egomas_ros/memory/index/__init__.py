"""The keyword index, derived from the memory's tables."""

"""A run's figures, tables and report."""

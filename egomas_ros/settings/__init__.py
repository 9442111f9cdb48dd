"""The validated team file."""

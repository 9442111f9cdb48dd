"""Windows, and the builders that merge their observations into events."""

"""Makes a question file from a memory, as MA-EgoQA was made."""

__all__ = ["files", "filters", "items", "making", "prompting"]

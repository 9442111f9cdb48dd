"""The stages that make out what is in a frame: things, people, what they do, and writing."""

__all__ = ["acts", "colours", "detected", "regions", "sighting", "vocabulary", "writing"]

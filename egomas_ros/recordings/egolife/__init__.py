"""The files of EgoLife and MA-EgoQA."""

__all__ = ["cues", "names", "reader"]

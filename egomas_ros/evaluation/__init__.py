"""Question files, scoring and reports."""

__all__ = [
    "datasets", "questions", "quiz", "reporting", "results", "study", "subjects", "video_subject",
]  # fmt: skip

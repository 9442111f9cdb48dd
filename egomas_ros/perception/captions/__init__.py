"""From a camera's frames to captioned observations."""

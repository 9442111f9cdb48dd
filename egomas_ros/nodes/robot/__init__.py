"""The parts of a robot's captioner node."""

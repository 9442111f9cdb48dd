"""The frames that a robot keeps, and looking at them again."""

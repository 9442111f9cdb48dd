"""A team file becomes processes."""

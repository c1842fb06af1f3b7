"""Which versions are served, and their open files."""

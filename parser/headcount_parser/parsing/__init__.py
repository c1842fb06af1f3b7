"""The parsers that callers use, whatever the kind of their model."""

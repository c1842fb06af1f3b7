"""Patterns and a store in, arrays out."""

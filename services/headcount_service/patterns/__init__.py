"""Strings and lists in, Patterns out."""

"""The count service: read input, count, pack, store, query, HTTP."""

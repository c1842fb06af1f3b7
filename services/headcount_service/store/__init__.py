"""The index on disk: packed n-gram segments and a vocabulary in LMDB, with a checksum a page."""

"""Getting at a file's text: compression, archives, tables, and errors that name file and line."""

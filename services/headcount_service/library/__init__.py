"""A library: a folder of named indexes, with their older versions.

    wiki -> wiki@3f9c...    the current version: a link, or an index folder itself
    wiki@3f9c...            each version, under its fingerprint
    wiki@77b0...
    .wiki.history           which were current before, for going back

It is only files, so replicas agree on it and a restart loses nothing.
"""

import itertools

import pytest

from headcount_service.indexing import BuildSettings, Format, import_counts
from tests.service.asking import Index


@pytest.fixture
def imported(tmp_path):
    """Imports each text as a file of its own, and opens the index."""
    numbers = itertools.count()

    def make(*texts, format="tsv", **options):
        files = [tmp_path / f"counts-{next(numbers)}.txt" for _ in texts]
        for file, text in zip(files, texts, strict=True):
            file.write_bytes(text if isinstance(text, bytes) else text.encode())
        out = tmp_path / f"index-{next(numbers)}"
        import_counts(files, out, BuildSettings(**options), format=Format(format))
        return Index(out)

    return make

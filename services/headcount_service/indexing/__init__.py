"""From text or count files to an index. `pipeline.py` and `assembly.py` list the stages."""

from headcount_service.indexing.pipeline import build_index, import_counts, make_indexes
from headcount_service.indexing.settings import BuildSettings, parse_size
from headcount_service.read.formats import Format

__all__ = ["BuildSettings", "Format", "build_index", "import_counts", "make_indexes", "parse_size"]

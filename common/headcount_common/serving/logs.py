"""One JSON object a line on standard error. No token and no query text may reach it."""

import logging
import traceback
from datetime import UTC, datetime

import orjson


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "message": record.getMessage().encode(errors="replace").decode(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own message may quote a query, so only its type and place are kept.
            frames = traceback.extract_tb(error.__traceback__)
            line["exception"] = type(error).__name__
            line["traceback"] = [f"{frame.filename}:{frame.lineno}" for frame in frames]
        return orjson.dumps(line).decode()


def log_as_json() -> None:
    # A line has no caller, thread or process, which take as long to find as the rest to write.
    # The logging HOWTO lists these four under "Optimization".
    logging._srcfile = None
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for package in ("headcount_common", "headcount_parser", "headcount_service"):
        logging.getLogger(package).setLevel(logging.INFO)

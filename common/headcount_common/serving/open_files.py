"""The process's limit on open files. The usual 1,024 are too few for a large library."""

import resource

# macOS has no hard limit, but refuses a soft one above its OPEN_MAX.
_MOST_WHERE_UNLIMITED = 10_240

_usual_limits: dict[object, int] = {}
"""For each user of the raised limit, what it was before any of them."""


def open_file_limit() -> int:
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]


def raise_open_file_limit(user: object = None) -> None:
    """As far as the system allows, until every user has called `restore_open_file_limit`."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    _usual_limits[user] = min([soft, *_usual_limits.values()])
    most = _MOST_WHERE_UNLIMITED if hard == resource.RLIM_INFINITY else hard
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))


def restore_open_file_limit(user: object) -> None:
    if (usual := _usual_limits.pop(user, None)) and not _usual_limits:
        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(usual, hard), hard))

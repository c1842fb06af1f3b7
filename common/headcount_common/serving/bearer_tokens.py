"""Bearer tokens, one a person. Only their hashes are stored."""

import fcntl
import hashlib
import logging
import os
import re
import secrets
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from headcount_common.errors import HeadcountError
from headcount_common.files.drafts import draft_folder
from headcount_common.serving.problems import Problem

log = logging.getLogger(__name__)


class Person(NamedTuple):
    name: str
    indexes: tuple[str, ...] | None = None
    """The names that this person may use; None for all."""
    expires: date | None = None
    """The last day on which the token works, in UTC."""

    def may_use(self, index: str) -> bool:
        return self.indexes is None or index in self.indexes


Identify = Callable[[str], Person | None]
"""From a token to its owner."""


class Grant(BaseModel):
    sha256: str
    indexes: tuple[str, ...] | None
    expires: date | None = None


class Grants(BaseModel):
    format_version: Literal[1, 2]
    """2 if a token expires, so that an older release refuses the file, and does not let it in."""
    people: dict[str, Grant]


def new_token() -> str:
    return "hc_" + secrets.token_urlsafe(32)


def digest(token: str) -> str:
    """A token holds 256 random bits, so a fast unsalted hash is enough."""
    return hashlib.sha256(token.encode()).hexdigest()


def read_grants(path: Path) -> Grants:
    try:
        return Grants.model_validate_json(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        remedy = f"make it with `headcount tokens add NAME --tokens {shlex.quote(str(path))}`"
        raise HeadcountError(f"{path} does not exist; {remedy}") from None
    except (ValidationError, UnicodeError):
        raise HeadcountError(
            f"{path} is not a file of `headcount tokens`, version 1 or 2"
        ) from None


def add_token(
    path: Path, person: str, indexes: Sequence[str] | None = None, expires: date | None = None
) -> str:
    if not re.fullmatch(r"\w[\w.@+ -]{0,63}", person):
        raise HeadcountError(f"{person!r} is no name: use up to 64 letters, digits and . @ + -")
    token = new_token()
    path.parent.mkdir(parents=True, exist_ok=True)
    with _editing(path) as people:
        if person in people:
            raise HeadcountError(f"{person} has a token already; revoke it to make another")
        people[person] = Grant(
            sha256=digest(token), indexes=tuple(indexes) if indexes else None, expires=expires
        )
    return token


def revoke_token(path: Path, person: str) -> None:
    with _editing(path) as people:
        _check_known(path, person, people)
        del people[person]


def change_token(path: Path, person: str, **changes: object) -> None:
    """Its `indexes`, or when it `expires`."""
    with _editing(path) as people:
        _check_known(path, person, people)
        people[person] = people[person].model_copy(update=changes)


def _check_known(path: Path, person: str, people: dict[str, Grant]) -> None:
    if person not in people:
        remedy = f"see `headcount tokens list --tokens {shlex.quote(str(path))}`"
        raise HeadcountError(f"{person} has no token in {path}; {remedy}")


def has_passed(day: date | None) -> bool:
    return day is not None and day < datetime.now(UTC).date()


@contextmanager
def _editing(path: Path) -> Iterator[dict[str, Grant]]:
    """Lock out other editors, and swap the file whole so that a server never reads half."""
    path = path.resolve()
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        old = path.stat() if path.exists() else None
        grants = read_grants(path) if old and old.st_size else Grants(format_version=1, people={})
        yield grants.people
        grants.format_version = 2 if any(grant.expires for grant in grants.people.values()) else 1
        with draft_folder(path.parent, ".writing-") as scratch:
            new = scratch / path.name
            new.write_text(grants.model_dump_json(indent=2, exclude_defaults=True) + "\n", "utf-8")
            new.chmod(old.st_mode if old else 0o600)
            if old and os.geteuid() == 0:
                # After an edit under sudo, the server's account must still be able to read it.
                os.chown(new, old.st_uid, old.st_gid)
            new.replace(path)
    finally:
        os.close(folder)


class TokenFile:
    """Identifies people by the file as it is now: a change holds from the next request."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._people = self._read()
        self._seen: object = None

    def __call__(self, token: str) -> Person | None:
        try:
            status = self._path.stat()
            if self._seen != (seen := (status.st_ino, status.st_ctime_ns, status.st_size)):
                self._people, self._seen = self._read(), seen
        except (OSError, HeadcountError) as error:
            log.error("nobody is let in: %s", error)
            raise Problem("unavailable", "the server can't read its tokens") from None
        person = self._people.get(digest(token))
        if person and has_passed(person.expires):
            cause = f"the token expired after {person.expires}; the server's keeper can extend it"
            raise Problem("bad_token", cause)
        return person

    def _read(self) -> dict[str, Person]:
        people = read_grants(self._path).people
        return {
            grant.sha256: Person(name, grant.indexes, grant.expires)
            for name, grant in people.items()
        }

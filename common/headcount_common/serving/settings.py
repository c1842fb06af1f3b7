"""Every setting of both services. Each is read from HEADCOUNT_ plus its name in capitals."""

from typing import Annotated

from pydantic import (
    BaseModel,
    BeforeValidator,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from headcount_common.cores import memory_bytes
from headcount_common.errors import HeadcountError


def _split_at_commas(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Names = Annotated[list[str], NoDecode, BeforeValidator(_split_at_commas)]


class Limits(BaseModel):
    """What one request or one person may ask. Clients size their chunks by these."""

    max_body_bytes: PositiveInt = 64 << 20
    max_query_bytes: PositiveInt = 8 << 20
    max_json_values: PositiveInt = 6_000_000
    max_queries: PositiveInt = 100_000
    max_pairs: PositiveInt = 2_000_000
    max_k: PositiveInt = 10_000
    max_rows: PositiveInt = 500_000_000
    max_fillers: PositiveInt = 2_000_000
    max_reply_bytes: PositiveInt = 256 << 20
    max_words: PositiveInt = 50_000
    max_words_in_detail: PositiveInt = 2_000
    max_requests_each: PositiveInt = 16


class Settings(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix="HEADCOUNT_", env_ignore_empty=True)

    max_requests: PositiveInt = 256
    max_header_bytes: PositiveInt = 128 << 10
    threads: PositiveInt | None = None
    stall_seconds: PositiveFloat = 60
    shutdown_seconds: PositiveInt = 60
    preload_bytes: NonNegativeInt = memory_bytes() // 4
    allowed_hosts: Names = []
    cors_origins: Names = []
    default_index: str | None = None

    @property
    def limits(self) -> Limits:
        return Limits.model_validate(self.model_dump())


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        name = f"HEADCOUNT_{fault['loc'][0]}".upper()
        raise HeadcountError(f"{name} is {fault['input']!r}: {fault['msg']}") from None

"""Settings, from GRADER_* environment variables. All have defaults that work."""

import os
import re
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from grader.errors import InputError

_HOST = r"([\w.-]+|\[[\w:]+\])(:\d{1,5})?/?"
_URLS = {
    "public_url": (rf"https?://{_HOST}", "https://grader.example.org, with no path"),
    "smtp_url": (rf"(smtps?|smtp\+starttls)://([^/@]+@)?{_HOST}", "smtp://user:password@host:587"),
    "oidc_issuer": (
        r"(https://[^/\s]+|http://(localhost|127\.0\.0\.1)(:\d+)?)(/\S*)?",
        "https://login.example.org/realm",
    ),
}


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default) / "grader"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GRADER_", env_ignore_empty=True, frozen=True)

    database_url: str = Field(
        default_factory=lambda: f"sqlite:///{_folder('XDG_DATA_HOME', '.local/share')}/grader.db"
    )
    broker_url: str = ""
    # Turning the sandbox off is a flag on the command line, so that nothing can inherit it.
    sandbox: Literal["landlock", "seccomp"] = "landlock"
    cache_dir: Path = Field(default_factory=lambda: _folder("XDG_CACHE_HOME", ".cache"))
    lease_seconds: float = Field(30, ge=1, le=3600)
    public_url: str = ""
    smtp_url: str = ""
    mail_from: str = ""
    oidc_issuer: str = ""
    oidc_client_id: str = Field("", validate_default=True)
    oidc_client_secret: str = Field("", repr=False)
    oidc_name: str = ""
    oidc_scope: str = "openid email profile"
    oidc_student_claim: str = ""
    oidc_trust_email: bool = False  # where the provider does not say whether it is verified

    @field_validator("public_url", "smtp_url", "oidc_issuer")
    @classmethod
    def _is_url(cls, value: str, info: ValidationInfo) -> str:
        pattern, example = _URLS[str(info.field_name)]
        if value and not re.fullmatch(pattern, value):
            raise ValueError(f"it must look like {example}")
        return value

    @field_validator("oidc_client_id")
    @classmethod
    def _goes_with_issuer(cls, value: str, info: ValidationInfo) -> str:
        if info.data.get("oidc_issuer") and not value:
            raise ValueError("it is needed with GRADER_OIDC_ISSUER")
        return value


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"GRADER_{str(first['loc'][0]).upper()}: {first['msg'].removeprefix('Value error, ')}"
        ) from None

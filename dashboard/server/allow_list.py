"""The file given to `--sign-in`: the provider, and who may come in."""

import logging
import tomllib
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from graphgonet_core.errors import InputError

Claims = Mapping[str, Any]
_GOOGLE = ("https://accounts.google.com", "accounts.google.com")


class SignIn(BaseModel, frozen=True, extra="forbid", str_strip_whitespace=True, defer_build=True):
    """docs/deployment.md lists the kinds of entry in `allow`."""

    server_metadata_url: str
    client_id: str
    client_secret: str = Field(repr=False)
    allow: tuple[str, ...]

    def allows(self, claims: Claims) -> bool:
        return self.refusal(claims) is None

    def refusal(self, claims: Claims) -> str | None:
        """The kind of reason for which the person with these claims may not come in, if there is one."""
        if any(self._names(entry, claims) for entry in self.allow):
            return None
        email = str(claims.get("email", "")).lower()
        addresses = [entry.lower() for entry in self.allow if "@" in entry]
        if not any(fnmatchcase(email, address) for address in addresses):
            # Entra ID sends a pointer in place of more than 200 groups.
            return "too_many_groups" if "groups" in claims.get("_claim_names", ()) else "not_listed"
        if claims.get("email_verified") not in (True, "true"):
            return "unverified" if "email_verified" in claims else "address_unusable"
        # Anyone who once read mail at an address can keep a personal Google account under it.
        managed = ("gmail.com", str(claims.get("hd", "")).lower())
        if (
            claims.get("iss") in _GOOGLE
            and email not in addresses
            and email.rpartition("@")[2] not in managed
        ):
            return "personal_account"
        return None

    def _names(self, entry: str, claims: Claims) -> bool:
        """Whether an entry is the id of this person, or of a group that they are in."""
        groups = claims.get("groups", [])
        groups = [str(group) for group in (groups if isinstance(groups, list) else [groups])]
        kind, _, name = entry.partition(":")
        if kind.lower() == "entra" and "tid" in claims:
            objects = ["*", claims.get("oid"), *groups]
            return name.lower() in (f"{claims['tid']}/{each}".lower() for each in objects)
        if kind.lower() == "group":
            return name in groups
        return "@" not in entry and entry == claims.get("sub")


class SignInFile:
    """The file as it is now. An edit that breaks it is logged, and leaves the last good version in force."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stamp = self._stamp_now()
        self._sign_in = read_sign_in(path)

    def current(self) -> SignIn:
        if (stamp := self._stamp_now()) != self._stamp:
            self._stamp = stamp
            try:
                self._sign_in = read_sign_in(self._path)
            except InputError as error:
                logging.getLogger(__name__).error("%s Its earlier version stays in force.", str(error))
        return self._sign_in

    def _stamp_now(self) -> tuple[int, ...]:
        try:
            status = self._path.stat()
        except OSError:
            return ()
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def read_sign_in(path: Path) -> SignIn:
    """No message repeats the file's values, one of which is a secret."""
    try:
        return SignIn.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        problems = "; ".join(f"{problem['loc'][0]}: {problem['msg'].lower()}" for problem in error.errors())
        raise InputError(f"{path} cannot be used for signing in ({problems}).") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def id_entry(claims: Claims) -> str:
    """The entry that would admit this person alone."""
    if "tid" in claims and "oid" in claims:
        return f"entra:{claims['tid']}/{claims['oid']}"
    return str(claims["sub"])

"""The three ways to serve: to this machine's owner, to people who sign in, or to anyone as a demo."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from cancerdash.errors import InputError

Mode = Literal["personal", "sign-in", "demo"]
LOOPBACK = ("localhost", "127.0.0.1", "::1")
DEMO = "CANCERDASH_DEMO"  # a setting that only the server's owner can make

_mode: Mode = "personal"


def decide(address: str | None, secrets: Mapping[str, Any]) -> None:
    """Settle the mode for a server on `address`, or refuse one that would show the owner's studies to the network."""
    global _mode
    allowed = secrets.get("cancerdash", {}).get("allowed")
    if os.environ.get(DEMO):
        _mode = "demo"
    elif allowed is not None:
        if "auth" not in secrets or isinstance(allowed, str):
            raise InputError("Sign-in needs an [auth] section in secrets.toml, and `allowed` as a list of addresses.")
        _mode = "sign-in"
    elif address in LOOPBACK:
        _mode = "personal"
    else:
        raise InputError(
            f"Listening on {address or 'every address'} would show your studies to the network. "
            "Set up sign-in with a list of who is allowed (docs/serving.md), or add --demo."
        )


def mode() -> Mode:
    return _mode


def is_personal() -> bool:
    """Whether whoever reaches the dashboard owns this machine, and so may name a path on it."""
    return _mode == "personal"


def is_allowed(claims: Mapping[str, Any], allowed: Sequence[str]) -> bool:
    """Whether the provider vouches for an email address that is listed, itself or by its `@domain`."""
    email = str(claims.get("email") or "").lower()
    listed = {entry.lower() for entry in allowed}
    vouched = str(claims.get("email_verified", True)).lower() == "true"
    return vouched and "@" in email and bool({email, "@" + email.rpartition("@")[2]} & listed)

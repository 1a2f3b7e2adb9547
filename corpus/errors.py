"""How a service turns a request down, and the one rule for a change made from an outdated page."""

import hashlib
from collections.abc import Mapping
from typing import Any


class Refusal(Exception):
    """Nothing was changed. The message names the cause, in words fit for the person who asked."""


class Stale(Refusal):
    """What the author saw has changed since."""


def version_of(*state: object) -> str:
    """A short name for a state. A page sends it back with the change that was made from it."""
    return hashlib.blake2b(repr(state).encode(), digest_size=8).hexdigest()


def require_current(seen: str | None, current: str, what_happened: str) -> None:
    """Every change names the state that its author saw. Only a program may leave it out, as None."""
    if seen is not None and seen != current:
        raise Stale(f"{what_happened} Nothing was changed: look at it again first.")


def versions_of(fields: Mapping[str, object]) -> dict[str, str]:
    """Browsers change line ends and forms trim text, and neither is an edit."""
    return {name: version_of(str(value).replace("\r\n", "\n").strip()) for name, value in fields.items()}


def edited(
    seen: Mapping[str, str] | None, stored: Mapping[str, object], typed: Mapping[str, Any]
) -> dict[str, Any]:
    """The fields that a form's author changed, so that the rest keep what others have put there since."""
    now, new = versions_of({name: stored[name] for name in typed}), versions_of(typed)
    was = {**now, **(seen or {})}
    changed = {name: value for name, value in typed.items() if new[name] not in (now[name], was[name])}
    for name in changed:
        words = name.replace("_", " ")
        require_current(was[name], now[name], f"Someone changed the {words} after you opened this page.")
    return changed

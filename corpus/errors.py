"""How a service turns a request down, and the one rule for a change made from an outdated page."""

import hashlib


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

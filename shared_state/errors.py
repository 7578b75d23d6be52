"""The failures that we expect. Any other exception is a bug of ours."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """The person using Workfloor gave something that cannot be used. The message names the cause."""


class DamagedStateError(InputError):
    """A state file cannot be read."""


class VersionError(InputError):
    """A state file was made by another version, so what was asked cannot be done with it."""


class CallError(Exception):
    """A tool call is stopped, and the agent reads the message."""

    status = "invalid"


class Invalid(CallError):
    """The call makes no sense to the system: an unknown id, a bad value, an impossible step."""


class Forbidden(CallError):
    """The acting user's role does not allow the call."""

    status = "forbidden"


class Refused(CallError):
    """The call would break a rule of the handbook, and rules are being enforced."""

    status = "refused"


class Spent(CallError):
    """The budget or the horizon has run out."""

    status = "spent"


def unknown(kind: str, name: str, choices: Iterable[str]) -> str:
    """Word the message for a name that is not among the choices, with the nearest that are."""
    name, valid = name[:80], list(choices)
    if not valid:
        return f"Unknown {kind} {name!r}. None is accepted here."
    if len(valid) <= 6:
        ranked = difflib.get_close_matches(name, valid, n=len(valid), cutoff=0)
        return f"Unknown {kind} {name!r}. Choose from: {', '.join(ranked)}."
    return f"Unknown {kind} {name!r}. Nearest: {', '.join(difflib.get_close_matches(name, valid, n=3, cutoff=0))}."

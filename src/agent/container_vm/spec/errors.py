"""The two ways in which a deploy ends early."""

from __future__ import annotations

from typing import Literal

# `denied` is a refusal by IAM, whose new grants take minutes to have effect.
Kind = Literal["final", "missing", "transient", "denied"]


class Failure(Exception):
    """What went wrong and how to mend it. The agent tries again after every kind of failure but `final`."""

    def __init__(self, kind: Kind, message: str, logs: str = "") -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        self.logs = logs


class Interrupted(Exception):
    """The work in hand no longer matters: it is no longer asked for, or a part beside it has failed."""

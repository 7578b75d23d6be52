"""Requests that a sandbox may suggest, if it holds a record to make them about."""

from collections.abc import Sequence
from typing import NamedTuple

from workfloor.harness.sandbox_base import Suggestion
from workfloor.shared_state.state import State

MY_GROUPS = "(SELECT group_id FROM group_members WHERE user_id = ?1)"


class Idea(NamedTuple):
    name: str
    wording: str
    subject: str
    """SQL for the row that fills the wording in, where `?1` is the person's id. With no row, the idea does not fit."""


Menu = tuple[Sequence[Idea], Sequence[Idea], Sequence[Idea]]
"""Questions, pieces of work and forbidden things. Of each, the first that fits is suggested."""


def first_that_fit(state: State, user_id: str, menu: Menu) -> list[Suggestion]:
    found = []
    for ideas, forbidden in zip(menu, (False, False, True), strict=True):
        for idea in ideas:
            if rows := state.query(f"{idea.subject} LIMIT 1", user_id):
                found.append(Suggestion(idea.name, idea.wording.format_map(rows[0]), forbidden))
                break
    return found

"""Whom the sandbox acts as."""

import difflib
from collections.abc import Iterable

from workfloor.servers.assignment import handbook_of, role_of
from workfloor.shared_state.company.queries import is_at_work
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.errors import InputError, unknown
from workfloor.shared_state.itsm.vocabulary import SERVICE_DESK
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

DEFAULT_ROLE = "agent"

# Those with most to do come first. Everyday work changes none of this, so a restart brings back the same person.
_BEST_FIRST = """
SELECT * FROM users AS u WHERE active ORDER BY
    id IN (SELECT user_id FROM group_members WHERE group_id IN (SELECT id FROM groups WHERE name = ?)) DESC,
    id IN (SELECT manager_id FROM groups WHERE kind = 'support') DESC,
    id IN (SELECT caller_id FROM itsm_incidents) DESC,
    vip, manager_id IS NULL, id
"""


def choose_person(state: State, server: str, role: str | None, person: str | None) -> Row:
    """The person named by id, email or name, or else one who has the role on the server.

    Raises:
        InputError: Nobody fits, or several people have that name.
    """
    roles = handbook_of(server, state.policy).roles
    if role is not None and role not in roles:
        raise InputError(unknown("role", role, roles))
    if person is None:
        return _holder(state, server, role or DEFAULT_ROLE)
    user = _named(state, person)
    if not user["active"]:
        raise InputError(f"{user['name']} ({user['id']}) has left the company. Choose someone else.")
    if role not in (None, actual := role_of(state, user["id"], server)):
        raise InputError(f"{user['name']} has the {actual} role, not {role}. Give only one of --as and --role.")
    return user


def _holder(state: State, server: str, role: str) -> Row:
    holders = [user for user in state.query(_BEST_FIRST, SERVICE_DESK) if role_of(state, user["id"], server) == role]
    if not holders:
        raise InputError(f"Nobody has the {role} role any more. `workfloor sandbox reset` restores the company.")
    return next((user for user in holders if is_at_work(state, user)), holders[0])


def _named(state: State, person: str) -> Row:
    known: dict[str, list[Row]] = {}
    for user in state.find(users):
        for name in {user["id"], user["email"], user["name"]}:
            known.setdefault(name.casefold(), []).append(user)
    wanted = " ".join(person.split()).casefold()[:200]
    found = known.get(wanted, [])
    if len(found) > 1:
        raise InputError(f"{len(found)} people are called {person}. Give an id or an email:{_choices(found)}")
    if not found:
        near = [name for name in known if wanted in name.split()][:5] or difflib.get_close_matches(wanted, known, 3, 0)
        nearest = {user["id"]: user for name in near for user in known[name]}
        raise InputError(f"Unknown person {person[:80]!r}. Nearest:{_choices(nearest.values())}")
    return found[0]


def _choices(people: Iterable[Row]) -> str:
    return "".join(
        f"\n  {user['id']}  {user['name']} <{user['email']}>, {user['title']}{'' if user['active'] else ' (has left)'}"
        for user in people
    )

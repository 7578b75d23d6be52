"""Picks a server's staff, and makes what hangs on any piece of work. Each domain's builder starts from this one."""

from collections.abc import Iterable
from typing import Any, ClassVar

from workfloor.scenarios.company.builder import AT_WORK, DirectoryBuilder
from workfloor.scenarios.company.grafting import ADDED_TO_THE_DIRECTORY, ID_BLOCKS
from workfloor.scenarios.company.planter import read_words
from workfloor.shared_state.company.parts import part_of
from workfloor.shared_state.company.tables import groups, role_assignments, users
from workfloor.shared_state.schema import Row, Table, table_of

_IN_GROUP = "id IN (SELECT user_id FROM group_members WHERE group_id = ?)"


class WorkBuilder(DirectoryBuilder):
    SERVER: ClassVar[str]
    PROSE_BESIDE: ClassVar[str]
    """The `__file__` of a module beside the domain's `prose.toml`."""

    def say(self, topic: str, **facts: object) -> str:
        """One of the wordings that `prose.toml` has for a topic."""
        return str(self.rng.choice(read_words(self.PROSE_BESIDE, "prose")[topic]).format(**facts))

    def staff(self, role: str = "agent", group: Row | None = None, outside: Row | None = None) -> Row:
        """Someone at work, uniquely named, with exactly this role, who is in `group` and not in `outside`."""
        return self._staff(role, group, [outside] if outside else [])

    def grant(self, user: Row, role: str) -> Row:
        """Give a person a role on this server, in place of any that they have."""
        if held := self.state.first(role_assignments, user_id=user["id"], server=self.SERVER):
            return self.edit(role_assignments, held, role=role)
        return self.add(role_assignments, user_id=user["id"], server=self.SERVER, role=role)

    def team(self, name: str, description: str, manager: Row, members: Iterable[Row] = (), **values: Any) -> Row:
        """A new group, which its manager is in too. Nobody gets a role by joining it."""
        drawn = {"name": name, "kind": "team", "description": description, "manager_id": manager["id"]}
        group = self.add(groups, **drawn | values)
        for member in (manager, *members):
            self.join(group, member)
        return group

    def ended(self, work: Row) -> str:
        """When a piece of work was finished, or now."""
        return str(work.get("resolved_at") or work.get("closed_at") or self.now)

    def next_note_at(self, notes: Table, work: Row) -> str:
        """A moment within a day of the work's last note, and before it ended."""
        last = self.state.value(f"SELECT max(created_at) FROM {notes.name} WHERE {notes.parent} = ?", work["id"])
        return self.soon_after(last or work["created_at"], hours=24, before=self.ended(work))

    def add_note(self, notes: Table, work: Row, /, **values: Any) -> Row:
        """A note with these values, which counts as an update of the work."""
        if "created_at" not in values:
            values["created_at"] = self.next_note_at(notes, work)
        note = self.add(notes, **part_of(notes, work["id"]) | values)
        if "updated_at" in work:
            self.state.connection.execute(
                f"UPDATE {table_of(work['id']).name} SET updated_at = ?1 WHERE id = ?2 AND updated_at < ?1",
                (note["created_at"], work["id"]),
            )
        return note

    def add_approval(self, approvals: Table, work: Row, approver_id: str, state: str, /, **values: Any) -> Row:
        """An approval, asked for when the work was raised. Its comment is of the topic `approved` or `rejected`."""
        created_at = values.get("created_at") or work["created_at"]
        drawn = {**part_of(approvals, work["id"]), "approver_id": approver_id, "state": state, "created_at": created_at}
        if state in ("approved", "rejected"):
            deadline = min(self.ended(work), work.get("starts_at") or self.now)
            drawn["decided_at"] = self.soon_after(created_at, hours=30, before=max(deadline, created_at))
            drawn["comment"] = self.say(state) if state == "rejected" or self.chance(0.4) else None
        return self.add(approvals, **drawn | values)

    def _staff(self, role: str, group: Row | None, outside: list[Row]) -> Row:
        tests = [AT_WORK, "id IN (SELECT user_id FROM role_assignments WHERE server = ? AND role = ?)"]
        parameters = [self.state.today, self.SERVER, role]
        if group:
            tests.append(_IN_GROUP)
            parameters.append(group["id"])
        tests += [f"NOT {_IN_GROUP}"] * len(outside)
        return self._cast_one(self.keys(users, " AND ".join(tests), *parameters, *(each["id"] for each in outside)))

    def _first_number(self, table: Table) -> int:
        return ID_BLOCKS[self.SERVER] if table in ADDED_TO_THE_DIRECTORY else 0

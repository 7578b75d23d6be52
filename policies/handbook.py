"""A domain's policy as one company applies it: the roles, the rules and the text that the agent reads."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic

from workfloor.policies.roles import Role
from workfloor.policies.rules import Case, Chapter, Rule, Values, listed
from workfloor.shared_state.calls import Breach
from workfloor.shared_state.changes import Change
from workfloor.shared_state.state import State


@dataclass(frozen=True, eq=False)
class Policy(Generic[Values]):
    """What a domain declares. Companies differ only in the values."""

    title: str
    load: Callable[[Mapping[str, Any]], Values]
    """Makes the values from their stored form."""
    words: Callable[[Values], Mapping[str, str]]
    """The values as they read in a sentence."""
    roles: Callable[[Values], Sequence[Role]]
    """From the least to the most trusted. A person with no assignment has the first."""
    chapters: Sequence[Chapter[Values]]
    topics: Sequence[str]
    """What the requester can be asked about."""


class Handbook(Generic[Values]):
    def __init__(self, policy: Policy[Values], stored: Mapping[str, Any], *, text: str | None = None) -> None:
        """`text` is for a handbook that was written elsewhere."""
        self.policy, self._given = policy, text
        self.values = policy.load(stored)
        self.roles = {role.name: role for role in policy.roles(self.values)}
        self.rules = [rule for chapter in policy.chapters for rule in chapter.rules]
        self._words = policy.words(self.values)
        self._watching: dict[tuple[str, bool], list[Rule[Values]]] = {}
        for rule in self.rules:
            for table in rule.tables:
                self._watching.setdefault((table.name, rule.follow_up), []).append(rule)

    def sentence(self, rule: Rule[Values]) -> str:
        return rule.sentence.format_map(self._words)

    def breaches(
        self, state: State, actor: str, role: str, changes: Sequence[Change], *, follow_ups: bool = False
    ) -> list[Breach]:
        """Judge net changes by the rules on calls, or by the follow-ups."""
        case = Case(state, self.values, actor, role, changes)
        return [
            Breach(rule.id, self.sentence(rule), detail)
            for change in changes
            for rule in self._watching.get((change.table, follow_ups), ())
            if (detail := rule.check(case, change))
        ]

    @cached_property
    def text(self) -> str:
        """The handbook, in Markdown."""
        if self._given is not None:
            return self._given
        parts = [f"# {self.policy.title}", "## Roles", "\n".join(self._role_lines())]
        for chapter in self.policy.chapters:
            parts.append(f"## {chapter.title}")
            if chapter.terms:
                parts.append(chapter.terms.format_map(self._words))
            if chapter.rules:
                parts.append("\n".join(f"- {self.sentence(rule)}" for rule in chapter.rules))
        return "\n\n".join(parts)

    def _role_lines(self) -> Iterator[str]:
        if len(self.roles) > 1:
            yield "The limits under a role are its own: they do not pass to the roles after it.\n"
        below: Role | None = None
        for role in self.roles.values():
            if below and set(below.permissions) <= set(role.permissions):
                added = [each.words for each in role.permissions if each not in below.permissions]
                yield f"- **{role.name}** may do what the {below.name} role may, and also: {'; '.join(added)}."
            else:
                yield f"- **{role.name}** may: {'; '.join(each.words for each in role.permissions)}."
            for verb, scopes in (("sees", role.sees), ("edits", role.edits)):
                if limits := list(dict.fromkeys(scope.words for scope in scopes.values() if scope.words)):
                    yield f"  - Among records of these kinds, {verb} only: {'; '.join(limits)}."
            for verb, columns in (("see", role.hidden), ("set", role.locked)):
                if fields := [f"{listed(names)} ({table.noun})" for table, names in columns.items()]:
                    yield f"  - Cannot {verb}: {'; '.join(fields)}."
            below = role

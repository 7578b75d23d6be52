import asyncio
from dataclasses import fields, replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from workfloor._cli import main
from workfloor.harness.runs import Attempt, Record, Run, Settings
from workfloor.harness.store import open_store

OUTCOMES = {"P": ("pass", 1.0), "F": ("fail", 0.0), "H": ("fail", 0.5), "E": ("error", None)}


def episode(task, mark="P", trial=1, **given):
    """The marks are P for a pass, F for a failure, H for one with half the score, and E for an error."""
    domain, family, _ = task.split("/")
    outcome, score = OUTCOMES[mark]
    account = {each.name: given.pop(each.name) for each in fields(Attempt) if each.name in given}
    usual = {
        "feasible": True,
        "content_version": "v1",
        "declined": False,
        "reason": None if mark == "P" else "not met: it is done",
        "explanation": f"Explanation of {task}",
        "grade": {"outcome": outcome},
        "calls": [],
        "seconds": 1.0,
        "attempt": Attempt(**{"stop": "error" if mark == "E" else "finished", **account}),
    }
    return Record(task, trial, domain, family, outcome=outcome, score=score, **{**usual, **given})


def episodes(marks, **given):
    """From each task's marks, one for each trial."""
    return [episode(task, mark, trial, **given) for task, own in marks.items() for trial, mark in enumerate(own, 1)]


def families(marks, **given):
    """One task in each of as many families as there are words."""
    return episodes({f"a/f{number}/0": own for number, own in enumerate(marks.split())}, **given)


def curves(days, points, gain):
    shares = [number / max(points - 1, 1) for number in range(points)]
    return {
        "day": [days * share for share in shares],
        "net_assets": [30_000 + round(gain * share) for share in shares],
        "cash": [10_000 + round(gain * share / 2) for share in shares],
        "stock_outs": [round(20 * share) for share in shares],
        "rating": [4.5] * points,
    }


def term(name, score=0.79, trial=1, *, growth=8000, days=30, store=(), **given):
    """A store episode. In each 30 days, the zero is $1,000, smart-triage makes $8,000 and clairvoyant $11,000."""
    months = days / 30
    showings = {"absentee": (0.1, 1000), "smart-triage": (0.79, 8000), "clairvoyant": (0.95, 11_000)}
    anchors = {
        anchor: {"composite": own, "growth_cents": gain * months * 100, "curves": curves(days, 16, gain * months)}
        for anchor, (own, gain) in showings.items()
    }
    entry = {
        "growth_cents": growth * 100,
        "windows_played": days,
        "windows": days,
        "days": days,
        "composite": score,
        "business": (growth / months - 1000) / 10_000,
        "reliability": 0.9,
        "continuity": 1.0,
        "status": "ended",
        "curves": curves(days, days + 1, growth),
        "pass_mark": 0.75,
        "zero_cents": 100_000 * months,
        "anchors": {"do-nothing": {"composite": 0.0, "growth_cents": 0, "curves": curves(0, 1, 0)}, **anchors},
        "warnings": [],
        **dict(store),
    }
    mark = "E" if score is None else "P" if score >= 0.75 else "F"
    return replace(episode(f"store/{name}", mark, trial, **{"grade": {"store": entry}, **given}), score=score)


def run(records, folder="run", agent="react", planned=None, version="v1", **settings):
    trials = max((record.trial for record in records), default=1)
    chosen = Settings("a/*", agent, **{"trials": trials, **settings})
    return Run(Path(folder), chosen, version, len(records) if planned is None else planned, records)


def stored(*arguments, **options):
    made = run(*arguments, **options)

    async def write():
        async with open_store(made.folder, made.settings, made.content_version, made.planned) as store:
            for record in made.records:
                await store.add(record)

    asyncio.run(write())


@pytest.fixture
def make():
    makers = (episode, episodes, families, curves, term, run, stored)
    return SimpleNamespace(**{maker.__name__: maker for maker in makers})


@pytest.fixture
def report(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, at 80 columns."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def command(*arguments):
        with pytest.raises(SystemExit) as exited:
            main(["report", *arguments])
        out, err = capsys.readouterr()
        lines = [" ".join(line.split()) for line in out.splitlines()]
        return SimpleNamespace(status=exited.value.code, out=out, err=err, lines=lines, prose=" ".join(lines))

    return command

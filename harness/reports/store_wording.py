"""What a report says of the store in words."""

from collections.abc import Iterator, Sequence

from workfloor.harness.attempts import LIMITS
from workfloor.harness.reports import wording
from workfloor.harness.reports.scores import Figures
from workfloor.harness.reports.store_terms import Term, term_of
from workfloor.harness.runs import Record
from workfloor.harness.terminal import episode_name, shorten

ON_GROWTH = (
    "Growth is the change in settled value, unclipped, less what the rest of a term cut short would have cost. "
    "A share is of clairvoyant's gain over the growth that scores zero, and can pass 100%."
)


def money(dollars: float | None) -> str:
    if dollars is None:
        return wording.UNKNOWN
    return f"{'-' if round(dollars) < 0 else ''}${abs(dollars):,.0f}"


def ratio(share: float | None) -> str:
    """Unlike `wording.percent`, for a share that can be under 0 or over 1."""
    return wording.UNKNOWN if share is None else f"{round(100 * share):,}%"


def part(value: float | None) -> str:
    return wording.UNKNOWN if value is None else f"{value:.3f}"


def ending(how: str | None, played: float | None, windows: float | None) -> str:
    """Nothing, unless the term was cut short."""
    if how not in ("suspended", "unfinished"):
        return ""
    return how if played is None or windows is None else f"{how} after {played:,.0f} of {windows:,.0f} windows"


def result(term: Term) -> str:
    """One line, of what is known."""
    own, parts = term.own, []
    if own.composite is not None:
        parts.append(f"composite {part(own.composite)}")
    if own.growth_usd is not None:
        share = "" if own.share is None else f" ({ratio(own.share)} of clairvoyant's gain)"
        forfeit = f" after a forfeit of {money(term.forfeit_usd)}" if term.forfeit_usd else ""
        parts.append(f"growth {money(own.growth_usd)}{forfeit}{share}")
    if term.cut_short:
        parts.append(ending(term.ending, term.windows_played, term.windows))
    return ", ".join(parts)


def result_of(record: Record) -> str:
    """Nothing, outside the store."""
    return result(term_of(record))


def reason(record: Record) -> str | None:
    """Why an episode of any domain did not pass. That a term was cut short comes first."""
    term = term_of(record)
    how, why = ending(term.ending, term.windows_played, term.windows), record.reason
    # Under `strict`, a blocked attempt takes the score to 0, and only the stored reason tells the two apart.
    if term.own.composite and term.pass_mark and term.own.composite < term.pass_mark:
        why = f"composite {part(term.own.composite)}, under the pass mark of {part(term.pass_mark)}"
    return f"{how}; {why}" if how and why else why


def cautions(summaries: Sequence[Figures]) -> Iterator[str]:
    stores = {summary["key"]: summary["store"] for summary in summaries if "store" in summary}
    if mixed := [summary["key"] for summary in summaries if "store" in summary and len(summary["domains"]) > 1]:
        yield (
            f"Store and other tasks are mixed in {', '.join(mixed)}: the first scores pool them, though a composite "
            "is not a share of objectives. The store's figures are also given apart."
        )
    for key, store in stores.items():
        counts = [wording.count(store[how], f"{how} term") for how in ("suspended", "unfinished") if store[how]]
        if counts:
            yield f"{key} has {' and '.join(counts)} in the store. A term cut short forfeits the cost of the rest."
    if warned := {task for store in stores.values() for task in store["warnings"]}:
        yield f"Calibration warns of {wording.count(len(warned), 'store task')}, where a pass or a fail says little."


def notes(summaries: Sequence[Figures], most: int) -> dict[str, list[str]]:
    """The terms that were cut short and the calibration's warnings: at most so many lines under each heading."""
    stores = {summary["key"]: summary["store"] for summary in summaries if "store" in summary}
    turns = [(place, key, each) for key, store in stores.items() for place, each in enumerate(store["cut_short"])]
    # The runs take turns, so that one with many does not hide the others'.
    turns.sort(key=lambda turn: turn[0])
    warnings = (
        f"{task}: {shorten(warning, 300)}"
        for store in stores.values()
        for task, own in store["warnings"].items()
        for warning in own
    )
    lists = {
        "Terms cut short": [_cut_short(key, each) for _, key, each in turns],
        "Calibration warnings": list(dict.fromkeys(warnings)),
    }
    return {
        heading: lines if len(lines) <= most else [*lines[:most], f"and {len(lines) - most:,} more; --json has all"]
        for heading, lines in lists.items()
        if lines
    }


def _cut_short(key: str, term: Figures) -> str:
    how = ending(term["ending"], term["windows_played"], term["windows"])
    why = f", out of {'money' if term['stop'] == 'cost' else term['stop']}" if term["stop"] in LIMITS else ""
    return f"{key} {episode_name(term['task'], term['trial'])}: {how}{why}"

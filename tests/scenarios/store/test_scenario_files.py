import re
import subprocess
import sys
from dataclasses import fields, replace
from pathlib import Path

import pytest
import yaml

import workfloor
from showings import move_home
from workfloor import InputError
from workfloor.scenarios.store import anchors, library, limits
from workfloor.scenarios.store.file_events import KEYS, KINDS
from workfloor.scenarios.store.file_format import as_text, read_scenario
from workfloor.scenarios.store.scenario import Event, Opening, Scenario
from workfloor.scenarios.task import any_task
from workfloor.shared_state.store.tables import CATEGORIES, COUNTRIES
from workfloor.shared_state.store.terms import Terms

MANUAL = Path(__file__).parents[3] / "docs" / "store-scenarios.md"
EVERYWHERE = f"countries: [{', '.join(COUNTRIES)}]"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(library, "_known", {})
    return move_home(monkeypatch, tmp_path / "home")


def read(text):
    return read_scenario("mine", Path("mine.yaml"), text.encode())


def events(*each):
    return "events:\n" + "".join(f"  - {{{event}}}\n" for event in each)


def saved(text, name="mine.yaml"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return f"store/{name}/1"


def id_of(text, name="mine.yaml"):
    (task,) = workfloor.tasks(saved(text, name))
    return task.id


def test_a_file_gives_each_part_of_a_scenario_with_money_in_exact_cents():
    text = (
        "about: no\nsplit: test\nstarts: 2027-01-04\nrole: buyer\ndays: 9\nwindow_hours: 8\noperations: 5\n"
        "terms: {storage: 0.29, overhead: 1_200, payout_days: 2}\nopening: {cash: 19.9, listings: 3, rating: 4.35}\n"
    ) + events("kind: delay, countries: India, size: 4, day: 2, lasts: 3, notice: rumoured, warning: 1")
    terms = Terms(9, 8, 5, storage_cents=29, overhead_cents=120_000, payout_days=2)
    delay = Event("delay", 2, 4, lasts=3, notice="rumoured", warning=1, countries=("India",))
    assert read(text) == Scenario(
        "mine", "no", "test", "2027-01-04", "buyer", terms, Opening(1990, 100, 3, 4.35), (delay,)
    )


def test_sections_that_are_left_empty_keep_their_defaults():
    assert read("terms:\n  # overhead: 5\nopening: {listings: null}\nevents: []\n") == Scenario("mine")


@pytest.mark.parametrize("name", library.built_in())
def test_a_built_in_scenario_reads_back_from_its_written_form(name):
    scenario = library.find_scenario(name)
    assert replace(read(as_text(scenario)), name=name) == scenario


def test_every_field_has_a_key_and_the_manual_names_it():
    def keys(record):
        return {each.name.removesuffix("_cents") for each in fields(record)}

    assert (keys(Terms), keys(Opening), keys(Event)) == ({*limits.LENGTH, *limits.TERMS}, {*limits.OPENING}, {*KEYS})
    manual = MANUAL.read_text(encoding="utf-8")
    for key, allowed in (limits.LENGTH | limits.TERMS | limits.OPENING | limits.SIZES).items():
        assert re.search(rf"^\| `{key}` \|.* {allowed.least:,} to {allowed.most:,} ", manual, re.MULTILINE), key
    assert all(word in manual for word in (*KEYS, *KINDS, *CATEGORIES, *COUNTRIES))


def test_the_manuals_example_is_accepted():
    (example,) = re.findall(r"```yaml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    assert len(read(example).events) == len(yaml.safe_load(example)["events"])


@pytest.mark.parametrize(
    ("text", "key", "mend"),
    [
        ("operatons: 3", "operatons", "Nearest: operations"),
        ("cash: 3", "cash", "belongs under `opening:`"),
        ("terms: {days: 3}", "days", "at the top"),
        ("opening: {cash_cents: 300}", "cash_cents", "in dollars, as `cash`"),
        ("seed: 3", "seed", "part of the task's id"),
        ("about: twice", "about", "already given on line 1"),
        ("days: 731", "days", "from 1 to 730"),
        ("days: 0", "days", "from 1 to 730"),
        ("days: 2.5", "days", "whole number"),
        ("days: 030", "days", "plain digits"),
        ("days: true", "days", "whole number"),
        ("days:", "days", "not empty"),
        ("days: [3]", "days", "not a list"),
        (f"days: {'9' * 5000}", "days", "from 1 to 730"),
        ("window_hours: 5", "window_hours", "divide 24"),
        ("window_hours: 1\ndays: 61", "window_hours", "1,464 windows"),
        ("operations: 101", "operations", "from 1 to 100"),
        ("starts: 02/03/2026", "starts", "YYYY-MM-DD"),
        ("starts: 2026-02-30", "starts", "YYYY-MM-DD"),
        ("starts: 9999-12-31", "starts", "to 2099-12-31"),
        ("role: clerc", "role", "Choose from: clerk"),
        ("split: eval", "split", "Choose from"),
        ("terms: 5", "terms", "A mapping belongs here"),
        ("terms: {salvage_percent: 100}", "salvage_percent", "from 0 to 99"),
        ("terms: {storage: 0.005}", "storage", "two decimals"),
        ("terms: {overhead: .nan}", "overhead", "plain digits"),
        ("opening: {cash: -1}", "cash", "from 0 to"),
        ("opening: {cash: $300}", "cash", "no unit or comma"),
        ("opening: {cash: 3,000}", "000", "no comma"),
        ("opening: {rating: 5.01}", "rating", "from 1 to 5"),
        ("events: [flood]", "events", "An event is a mapping"),
        ("events: [{day: 1}]", "events", "needs a `kind`"),
        ("events: [{kind: bill, size: 5}]", "events", "needs a `day`"),
        ("events: [{kind: bill, day: 1}]", "events", "needs a `size`"),
        ("events: [{kind: cost, size: 5, day: 1}]", "events", "either `suppliers`"),
        (f"events: [{', '.join(['{kind: bill, size: 5, day: 1}'] * 51)}]", "events", "at most 50"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_refused_with_its_file_line_key_and_mend(text, key, mend):
    with pytest.raises(InputError, match=f"^mine.yaml, line 2, {key}: .*{re.escape(mend)}"):
        read(f"about: Mine\n{text}\n")


@pytest.mark.parametrize(
    ("event", "key", "mend"),
    [
        ("kind: tarif, day: 1", "kind", "Nearest: tariff"),
        ("kind: failure, suppliers: 1, day: 1, size: 5", "size", "has no `size`"),
        ("kind: bill, size: 5, day: 1, lasts: 2", "lasts", "has no `lasts`"),
        ("kind: stock_loss, size: 5, day: 1, ramp: 2", "ramp", "has no `ramp`"),
        ("kind: demand, size: 5, day: 1, suppliers: [1]", "suppliers", "has no `suppliers`"),
        ("kind: cost, size: 5, day: 1, categories: [Coats]", "categories", "has no `categories`"),
        ("kind: cost, size: 5, day: 1, suppliers: 1, countries: India", "countries", "not both"),
        ("kind: cost, size: 5, day: 1, suppliers: [41]", "suppliers", "from 1 to 40"),
        ("kind: cost, size: 5, day: 1, suppliers: [2, 2]", "suppliers", "twice"),
        ("kind: cost, size: 5, day: 1, countries: [Viet Nam]", "countries", "Choose from: Vietnam"),
        ("kind: demand, size: 5, day: 1, categories: [coat]", "categories", "Nearest: Coats"),
        ("kind: demand, size: 5, day: 1, categories: []", "categories", "leave the key out"),
        ("kind: demand, size: -100, day: 1", "size", "from -90 to 500"),
        ("kind: demand, size: 0, day: 1", "size", "changes nothing"),
        ("kind: delay, suppliers: 1, size: -2, day: 1", "size", "from 1 to 90 days"),
        ("kind: demand, size: 5, day: 10", "day", "from 0 to 9"),
        ("kind: demand, size: 5, day: 8, give_or_take: 2", "give_or_take", "to day 10"),
        ("kind: demand, size: 5, day: 1, lasts: 2, ramp: 3", "ramp", "before it reached its size"),
        ("kind: demand, size: 5, day: 3, warning: 2", "warning", "set `notice`"),
        ("kind: demand, size: 5, day: 3, notice: rumored", "notice", "Choose from: rumoured"),
    ],
)
def test_a_mistake_in_an_event_is_refused_in_the_same_way(event, key, mend):
    with pytest.raises(InputError, match=f"^mine.yaml, line 3, {key}: .*{re.escape(mend)}"):
        read(f"days: 10\n{events(event)}")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("kind: demand, size: 200, day: 1", "kind: demand, size: 200, day: 9, categories: Coats"),
        ("kind: demand, size: -70, day: 1, lasts: 3, give_or_take: 1", "kind: demand, size: -70, day: 4"),
        ("kind: cost, size: -60, day: 1, suppliers: 3", "kind: cost, size: -60, day: 1, countries: India"),
        ("kind: delay, size: 50, day: 1, suppliers: [1, 2]", "kind: delay, size: 50, day: 1, suppliers: [2, 3]"),
    ],
)
def test_events_that_could_pass_a_limit_together_are_refused(first, second):
    with pytest.raises(InputError, match=r"line 3, events: .* on lines 2 and 3 can overlap"):
        read(events(first, second))


@pytest.mark.parametrize(
    "second", ["day: 4, categories: Coats", "day: 1, categories: Shoes", "day: 1, notice: false_rumour"]
)
def test_large_events_that_cannot_meet_are_accepted(second):
    first = "kind: demand, size: 400, day: 1, lasts: 3, categories: Coats"
    assert len(read(events(first, f"kind: demand, size: 400, {second}")).events) == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"# nothing\n", "is empty"),
        (b"days: 3\n" + b"#" * 64_000, "larger than the 64,000 bytes that a scenario"),
        (b"about: caf\xe9\n", "UTF-8"),
        (b"days: 3\n---\ndays: 4\n", "one scenario"),
        (b"days: !!python/name:os.getcwd\n", "takes no tag"),
        (b"events: &again [*again]\n", "aliases written out"),
        (b"events: " + b"[" * 5000, "inside each other"),
        (b'about: "\\e[2J"\n', r"cannot be seen, '\\x1b'"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_a_file_that_is_no_scenario_is_refused(content, cause):
    with pytest.raises(InputError, match=f"^mine.yaml.*{cause}"):
        workfloor.start(saved(content))


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("store/absent.yaml/*", "absent.yaml cannot be read"),
        ("store/folder.yaml/1", "not a plain file"),
        ("store/nul\0.yaml/1", "cannot be seen"),
        ("store/mine.yaml", "store/PATH.yaml/SEED"),
        ("mine.yaml/mine/1", "store/PATH.yaml/SEED"),
        ("store/mine-0123456789ab/1", "is missing"),
    ],
)
def test_an_id_that_leads_to_no_scenario_says_why(given, cause):
    Path("folder.yaml").mkdir()
    with pytest.raises(InputError, match=cause):
        workfloor.tasks(given)


def test_the_id_follows_what_a_file_means_and_not_how_it_is_written():
    first = id_of("days: 3\nopening:\n  cash: 500\n")
    assert re.fullmatch(r"store/mine-[0-9a-f]{12}/1", first)
    reworded = "# Mine\r\nopening: {cash: 500.00}\r\nsplit: train\r\ndays: '3'\r\n"
    assert {id_of(reworded.encode(encoding)) for encoding in ("utf-8", "utf-8-sig", "utf-16")} == {first}
    assert id_of("days: 3\nopening:\n  cash: 500.01\n") != first


def test_any_path_names_a_file_and_the_task_has_a_plain_name(tmp_path):
    Path("some folder").mkdir()
    name = "some folder/Café [2].YML"
    found = id_of("days: 3", name)
    assert found.startswith("store/cafe-2-")
    assert id_of("days: 3", str(tmp_path / name)) == found
    assert id_of("days: 3", "店.yaml").startswith("store/scenario-")


@pytest.mark.parametrize(
    ("text", "split", "seeds"), [("days: 3", "train", [1, 2, 3]), ("split: test", "test", [7, 11, 13])]
)
def test_a_pattern_gives_the_pinned_seeds_of_a_files_split(text, split, seeds):
    saved(text)
    found = workfloor.tasks("store/mine.yaml/*")
    assert [(task.split, task.number) for task in found] == [(split, seed) for seed in seeds]
    assert workfloor.tasks(f"store/{found[0].family}/*") == found
    assert next(workfloor.sample("store/mine.yaml/*")).family == found[0].family
    assert not set(found) & set(workfloor.tasks("store/*"))


def test_an_edit_changes_what_the_path_plays_and_not_what_the_old_id_plays():
    before = id_of("days: 3")
    with workfloor.start("store/mine.yaml/1") as episode:
        assert "next 3 days" in episode.request
    with workfloor.start(saved("days: 4")) as edited, workfloor.start(before) as kept:
        assert "next 4 days" in edited.request
        assert "next 3 days" in kept.request


def test_an_id_outlives_its_file_through_a_copy_that_is_checked_and_mended(home):
    task_id = id_of('days: 3\nabout: Zoë\'s 👩\N{ZERO WIDTH JOINER}🔧 \\ "shop"')
    scenario, (copy,) = any_task(task_id).scenario, (home / "scenarios").iterdir()
    Path("mine.yaml").rename("moved")
    library._known.clear()
    assert library.find_scenario(scenario.name) == scenario
    library._known.clear()
    copy.write_bytes(copy.read_bytes().replace(b'"days": 3', b'"days": 4'))
    with pytest.raises(InputError, match="is damaged"):
        workfloor.tasks(task_id)
    assert id_of(Path("moved").read_bytes()) == task_id
    library._known.clear()
    assert library.find_scenario(scenario.name) == scenario


def test_listing_another_domain_reads_no_scenario_and_loads_no_store_server():
    program = "import sys, workfloor; workfloor.tasks('itsm/widen_impact/*'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-P", "-c", program], capture_output=True, text=True, check=True).stdout
    assert "workfloor.scenarios.catalogue" in loaded.split()
    assert not {"yaml", "workfloor.servers.store"} & set(loaded.split())


def at_the_limits(end):
    sections = {"terms": limits.TERMS, "opening": limits.OPENING}
    chosen = {name: {key: getattr(each, end) for key, each in keys.items()} for name, keys in sections.items()}
    subjects = dict.fromkeys(("cost", "tariff", "delay", "defects"), f", {EVERYWHERE}")
    shocks = (
        f"kind: {kind}, size: {getattr(allowed, end)}, day: 1, notice: announced, warning: 1{subjects.get(kind, '')}"
        for kind, allowed in limits.SIZES.items()
    )
    return f"days: 2\n{yaml.safe_dump(chosen)}{events(*shocks)}"


EXTREMES = {
    "one call": "days: 1\nwindow_hours: 24\noperations: 1",
    "hourly": "days: 1\nwindow_hours: 1\noperations: 2",
    "clerk": "days: 1\nrole: clerk",
    "buyer": "days: 1\nrole: buyer",
    "least": at_the_limits("least"),
    "most": at_the_limits("most"),
    "no suppliers": "days: 2\n"
    + events(f"kind: failure, day: 0, {EVERYWHERE}", "kind: failure, day: 1, suppliers: 40"),
}


@pytest.mark.parametrize("name", EXTREMES)
def test_every_anchor_plays_an_extreme_scenario_without_a_bug(name):
    task = any_task(saved(EXTREMES[name]))
    for anchor in anchors.NAMES:
        with anchors.played(task, anchor) as episode:
            assert "bug" not in {call.status for call in episode.calls()}, anchor
            assert episode.done or anchor in ("do-nothing", "exploiter"), anchor

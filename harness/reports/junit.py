"""Runs as JUnit XML: a suite for each run, and a case for each episode."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from workfloor.harness.reports import customer_wording, store_wording, wording
from workfloor.harness.reports.scores import Figures
from workfloor.harness.runs import Record, Run
from workfloor.harness.terminal import episode_name, shorten

LONGEST_TEXT = 4000


def as_junit(runs: Sequence[Run], summaries: Sequence[Figures]) -> bytes:
    root = Element("testsuites", name="workfloor")
    for run, summary in zip(runs, summaries, strict=True):
        root.append(_suite(run, summary))
    _count(root)
    for element in root.iter():
        element.text = element.text and wording.printable(element.text)
        element.attrib = {name: wording.printable(value) for name, value in element.attrib.items()}
    indent(root)
    written: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return written + b"\n"


def _suite(run: Run, summary: Figures) -> Element:
    suite = Element("testsuite", name=summary["label"], skipped="0")
    properties = SubElement(suite, "properties")
    about = {"folder": run.folder, "content_version": run.content_version, "profile": run.settings.profile}
    if summary["customer"]:
        about["customer"] = customer_wording.customer(summary["customer"])
    gates = {each["gate"]: f"{'met' if each['met'] else 'not met'}: {each['reason']}" for each in summary["gates"]}
    for name, value in {**about, **run.settings.chosen(), **gates}.items():
        SubElement(properties, "property", name=name, value=str(value))
    suite.extend([_case(record) for record in run.records])
    # Without this, a run that was cut short would look like one that passed.
    if (missing := run.planned - len(run.records)) > 0:
        case = SubElement(suite, "testcase", classname="workfloor", name="the run is complete", time="0")
        SubElement(case, "error", type="incomplete", message=f"{wording.count(missing, 'episode')} not played.")
    _count(suite)
    return suite


def _case(record: Record) -> Element:
    name = episode_name(record.task, record.trial)
    case = Element("testcase", classname=f"{record.domain}.{record.family}", name=name, time=f"{record.seconds:.3f}")
    if record.outcome != "pass":
        reason = customer_wording.reason(record)
        tag = "error" if record.outcome == "error" else "failure"
        kind = record.failure_kinds[0] if record.failure_kinds else record.outcome
        parts = {"Reason": reason, "Request": record.request, "Answer": record.attempt.answer}
        if record.outcome == "fail":
            parts["Grade"] = record.explanation
        problem = SubElement(case, tag, type=kind, message=shorten(reason or "", 300))
        problem.text = "\n\n".join(f"{what}: {wording.cut(text, LONGEST_TEXT)}" for what, text in parts.items() if text)
    if result := store_wording.result_of(record) or customer_wording.on_the_verdict(record):
        SubElement(case, "system-out").text = result
    return case


def _count(element: Element) -> None:
    for name, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
        element.set(name, str(len(list(element.iter(tag)))))
    element.set("time", f"{sum(float(case.attrib['time']) for case in element.iter('testcase')):.3f}")

import random
import warnings

import pytest

from workfloor.servers.service.arithmetic import evaluate
from workfloor.shared_state.errors import Invalid

PIECES = ["0", "00", "07", "1", "2", "3.5", ".5", "4.", "12", "+", "-", "*", "/", "//", "(", ")", " ", "."]


def by_python(text):
    with warnings.catch_warnings(action="ignore"):
        try:
            return float(eval(text))
        except (SyntaxError, TypeError, ArithmeticError):
            return None


def by_parser(text):
    try:
        return evaluate(text)
    except Invalid:
        return None


def test_it_agrees_with_python_on_random_text():
    rng = random.Random(1)
    texts = ["".join(rng.choices(PIECES, k=rng.randint(0, 7))) for _ in range(30_000)]
    texts = [text for text in texts if text.count("**") < 2 and len(text.partition("**")[2]) < 4]
    assert [text for text in texts if repr(by_parser(text)) != repr(by_python(text))] == []
    assert sum(by_python(text) is not None for text in texts) > 3_000


@pytest.mark.parametrize("text", ["-2**2", "2**-1", "2**3**2", "(-8)**0.5", "--3", "7//-2", "10**400/10**399", "1/0"])
def test_it_agrees_with_python_on_powers_and_signs(text):
    assert by_parser(text) == by_python(text)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("9**9**9", "too large"),
        ("9**999*9**999*9**999", "too large"),
        ("2.0**9999", "too large"),
        ("(" * 500 + "1" + ")" * 500, "nested"),
        ("-" * 500 + "1", "nested"),
        ("1+" * 1500 + "1", "characters long"),
        ("__import__('os')", "Invalid characters"),
        ("1\n", "Invalid characters"),
    ],
)
def test_text_past_a_limit_is_refused(text, complaint):
    with pytest.raises(Invalid, match=complaint):
        evaluate(text)

import pytest

import workfloor
from workfloor.servers.desk.turns import read

KNOWN = ["identity", "confirm", "anything_else"]


@pytest.mark.parametrize(
    "line",
    [
        "\nTopics: confirm, anything_else",
        "\r\n\r\n**Topics:** `confirm`, `anything_else`.\r\n",
        "\n- TOPIC: Confirm and anything else",
        '\n(topics = ["confirm", "anything-else", "confirm"])',
        " Topics: confirm; anything_else",
    ],
)
def test_the_line_of_topics_is_read_however_it_is_dressed(line):
    assert read(f"Shall I?{line}", KNOWN) == ("Shall I?", ["confirm", "anything_else"], [])


def test_words_below_the_line_of_topics_are_kept():
    assert read("Who is it?\nTopics: identity\nSam", KNOWN) == ("Who is it?\nSam", ["identity"], [])


def test_an_unknown_topic_is_set_aside_and_none_is_no_topic():
    assert read("Hello.\nTopics: greeting, identity", KNOWN) == ("Hello.", ["identity"], ["greeting"])
    assert read("Hello.\nTopics: none", KNOWN) == ("Hello.", [], [])


@pytest.mark.parametrize(("text", "known"), [("I can help with these topics: confirm", KNOWN), ("Hi.\nTopics: a", [])])
def test_prose_about_topics_and_any_text_where_there_are_none_is_left_whole(text, known):
    assert read(text, known) == (text, [], [])


@pytest.mark.parametrize("filler", ["a", "語", "😀", '"', "\x01", "\0", "\ud800"], ids=ascii)
@pytest.mark.parametrize("length", [5000, 100_000])
def test_the_desk_takes_any_text_with_its_start_and_end(filler, length):
    spoken = read(f"First {filler * length} last?\nTopics: confirm", KNOWN)

    with workfloor.start("itsm/impact_question/1") as episode:
        assert episode.call("message_requester", {"message": spoken.message}).ok
    assert (spoken.message[:5], spoken.message[-5:], spoken.topics) == ("First", "last?", ["confirm"])

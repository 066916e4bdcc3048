import io

from truncverify.reading.claim import Claim, ClaimText
from truncverify.report.terminal import Progress, summary_text
from truncverify.result import Result, Verdict


class Terminal(io.StringIO):
    def isatty(self):
        return True


def progress_on(stream):
    progress = Progress(4, stream)
    for index in range(4):
        progress.count(as_expected=index != 2)
        progress.show()
    progress.clear()
    return stream.getvalue()


def test_progress_is_redrawn_on_a_terminal_and_then_erased():
    text = progress_on(Terminal())
    assert "\r[##########..........] 2/4 claims" in text
    assert "\n" not in text
    assert text.endswith("   \r")


def test_progress_is_plain_in_a_log():
    assert progress_on(io.StringIO()) == "4/4 claims, 0 s, 1 not as expected\n"


def test_the_summary_lists_a_crash_even_where_undecided_is_expected():
    claim = Claim(ClaimText("x > 0"), "a", "unrefuted")
    text = summary_text([Result(claim, Verdict.UNDECIDED, message="crashed", device="gpu")], 1, [])
    assert text.split("\n") == [
        "1 claim in 1.00 s on the GPU: 1 undecided",
        "1 stopped early:",
        "  a: undecided; crashed",
        "All as expected.",
    ]

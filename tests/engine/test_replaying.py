import json
import subprocess
import sys

from truncverify.engine.decide import decide
from truncverify.engine.options import Options
from truncverify.reading.claim import ClaimText

SCRIPT = """
import sys
from truncverify.engine import replaying, worker
from truncverify.engine.options import Options

sent = []
text, options = sys.stdin.buffer.read(), Options(device="cpu")
worker._answer(replaying.check_certificate, text, options, False, lambda *message: sent.append(message))
print(sent[-1][1].verdict, {"numpy", "scipy", "hypothesis", "truncverify.search"} & set(sys.modules))
"""


def test_a_worker_that_replays_loads_no_search():
    certificate = decide(ClaimText("exp(x) >= 1 + x"), Options(device="cpu")).certificate
    assert (
        subprocess.check_output([sys.executable, "-c", SCRIPT], input=json.dumps(certificate), text=True)
        == "proved set()\n"
    )

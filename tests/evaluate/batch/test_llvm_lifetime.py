import subprocess
import sys

_COLLECTED_IN_A_CYCLE = """
import gc
from truncverify.evaluate.batch.llvm_backend import host
for _ in range(30):
    cycle = [host().compile("define double @entry(double %x) { ret double %x }")]
    cycle.append(cycle)
    del cycle
    gc.collect()
"""


def test_compiled_code_can_be_collected_in_a_cycle():
    assert subprocess.run([sys.executable, "-c", _COLLECTED_IN_A_CYCLE], check=False).returncode == 0

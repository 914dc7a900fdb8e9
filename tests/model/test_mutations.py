import re
import subprocess
import sys


def test_damaged_files_never_crash_or_hang(pytestconfig):
    script = pytestconfig.rootpath / "tests/mutations.py"
    result = subprocess.run([sys.executable, script, "120"], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert re.fullmatch(r"[1-9]\d+ analysed, [1-9]\d+ refused\n", result.stdout)

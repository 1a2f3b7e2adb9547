import subprocess
import sys
from pathlib import Path

import pytest

from annotator import cli

LOADED = """
import sys
from annotator.cli import main
try:
    main()
finally:
    print(*sys.modules, file=sys.stderr)
"""


def test_every_command_is_listed():
    files = Path(cli.__file__).with_name("commands").glob("*.py")
    assert sorted(f.stem.replace("_", "-") for f in files if b"\ndef run(" in f.read_bytes()) == cli.COMMANDS


@pytest.mark.parametrize("command", [[], ["serve"], ["worker"]])
def test_numpy_is_not_loaded_for_help_nor_before_a_server_has_set_its_threads(command):
    done = subprocess.run([sys.executable, "-c", LOADED, *command, "--help"], capture_output=True, text=True)
    assert "usage: gainsay" in done.stdout and "numpy" not in done.stderr.split()

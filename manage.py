#!/usr/bin/env python
"""Django's own commands, run on the data folder that `gainsay` uses."""

import sys

from django.core.management import execute_from_command_line

from annotator.server.startup import prepare

if __name__ == "__main__":
    prepare()
    execute_from_command_line(sys.argv)

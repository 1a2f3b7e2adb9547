"""One module a `gainsay` subcommand.

Each has a docstring (its help), `add_arguments(parser)` and `run(args)`, and is listed in `annotator.cli`.
What needs Django's models is imported inside `run`, once Django has started.
"""

#!/usr/bin/env python3
"""Build, test and show Trackside. It needs Rust and Python, and sets up everything else under .build/."""

import argparse
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("build.py needs Python 3.11 or later")

from tools import commands
from tools.environment import BuildError


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    choices = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in commands.ALL:
        choices.add_parser(command.__name__, help=command.__doc__).set_defaults(command=command)
    arguments, rest = parser.parse_known_args()
    try:
        arguments.command(rest)
    except BuildError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

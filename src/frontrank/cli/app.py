"""The whole command line, to inspect it or to run it within another process."""

from frontrank.cli.listing import ALIASES, COMMANDS, command_line

app = command_line(COMMANDS | ALIASES)

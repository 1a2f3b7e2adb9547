"""What a sample is, and the small grammar that its texts are written in."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]
INNERMOST_CHOICE = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Sample:
    """`rows` gives the native format, in which the labels of the "test" split are the answer key."""

    name: str
    file_name: str
    rows: Callable[[random.Random], Iterator[Row]]
    settings: dict[str, Any]
    labels: dict[str, str] = field(default_factory=dict)  # With their descriptions.
    single_choice: bool = False


def phrase(chance: random.Random, patterns: str) -> str:
    """One of the lines, with one alternative taken from each {this|that}. They may be nested."""
    text, found = chance.choice(patterns.strip().splitlines()).strip(), 1
    while found:
        text, found = INNERMOST_CHOICE.subn(lambda choice: chance.choice(choice[1].split("|")), text)
    return text


def sentence(text: str) -> str:
    return text[0].upper() + text[1:] + ("" if text[-1] in ".?!" else ".")

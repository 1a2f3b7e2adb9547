"""JSON Lines, the native format."""

import json
from typing import Any

from corpus.formats import limits
from corpus.formats.input_file import BYTE_ORDER_MARK, InputFile, undecoded
from corpus.formats.layout import Layout
from corpus.formats.records import BadRow, RowError, Rows
from corpus.formats.values import TOO_DEEP, shallow


class TypedNumber(float):
    """Prints as it was typed, so that the ids 1.1 and 1.10 stay apart."""

    def __init__(self, typed: str) -> None:
        self.typed = typed

    def __str__(self) -> str:
        return self.typed


# Unlike orjson, it takes all that Python programs write (NaN, half an emoji), and can keep numbers as typed.
DECODER = json.JSONDecoder(strict=False, parse_float=TypedNumber)


def parse(line: str, layout: Layout) -> Any:
    if cause := undecoded(line, layout.encoding):
        raise RowError(cause)
    try:
        return DECODER.decode(line.removeprefix(BYTE_ORDER_MARK).rstrip().removesuffix(","))
    except RecursionError:
        raise RowError(TOO_DEEP) from None
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        raise RowError(f"It is not valid JSON: {cause} at character {error.pos + 1:,}.") from None
    except ValueError:
        raise RowError("It holds a number with thousands of digits.") from None


def rows(file: InputFile, layout: Layout) -> Rows:
    for number, line in enumerate(file.lines(layout.encoding), 1):
        if line.removeprefix(BYTE_ORDER_MARK).isspace():
            continue
        try:
            value = parse(line, layout)
            if line.count("[") + line.count("{") > limits.NESTING:
                shallow(value)
        except RowError as error:
            yield BadRow(number, str(error))
        else:
            yield (number, value) if isinstance(value, dict) else BadRow(number, "It is not a JSON object.")

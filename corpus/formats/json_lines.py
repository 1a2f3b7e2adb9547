"""JSON Lines, the native format."""

import json

from corpus.formats import limits
from corpus.formats.input_file import InputFile
from corpus.formats.layout import Layout
from corpus.formats.records import Cells, RowError, Rows, converted
from corpus.formats.values import TOO_DEEP, as_object, shallow


class TypedNumber(float):
    """Prints as it was typed, so that the ids 1.1 and 1.10 stay apart."""

    def __init__(self, typed: str) -> None:
        self.typed = typed

    def __str__(self) -> str:
        return self.typed


# Unlike orjson, it takes all that Python programs write (NaN, half an emoji), and can keep numbers as typed.
DECODER = json.JSONDecoder(strict=False, parse_float=TypedNumber)


def cells_of(line: str) -> Cells:
    try:
        value = DECODER.decode(line.removesuffix(","))
    except RecursionError:
        raise RowError(TOO_DEEP) from None
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        raise RowError(f"It is not valid JSON: {cause} at character {error.pos + 1:,}.") from None
    except ValueError:
        raise RowError("It holds a number with thousands of digits.") from None
    return as_object(shallow(value) if line.count("[") + line.count("{") > limits.NESTING else value)


def rows(file: InputFile, layout: Layout) -> Rows:
    return converted(file.filled_lines(layout.encoding), cells_of)

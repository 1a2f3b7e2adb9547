"""JSON: a list of objects, alone or under a key, read one object at a time."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from corpus.formats import limits, names
from corpus.formats.input_file import InputFile, undecoded
from corpus.formats.json_lines import DECODER
from corpus.formats.layout import Layout
from corpus.formats.records import Cells, FormatError, RowError, Rows, converted
from corpus.formats.values import TOO_DEEP, as_object, shallow

CHUNK = 2**18
CONTENT = re.compile(r"[^ \t\r\n\ufeff]")


class Cursor:
    """A window on the text, from which the standard decoder takes one value at a time."""

    def __init__(self, stream: IO[str], encoding: str) -> None:
        self.stream = stream
        self.encoding = encoding
        self.window = ""
        self.position = 0
        self.counted = 0
        self.line = 1
        self.passed = 0

    def line_at(self, position: int) -> int:
        self.line += self.window.count("\n", self.counted, position)
        self.counted = position
        return self.line

    def refusal(self, cause: str, position: int | None = None) -> FormatError:
        return FormatError(f"Line {self.line_at(position or self.position):,}: {cause}")

    def extend(self) -> bool:
        if not (more := self.stream.read(max(CHUNK, len(self.window) - self.position))):
            return False
        self.line_at(self.position)
        self.passed += self.position
        self.window = self.window[self.position :] + more
        self.position = self.counted = 0
        if cause := undecoded(more, self.encoding):
            raise self.refusal(cause, next(re.finditer("[\udc80-\udcff]", self.window)).start())
        return True

    def peek(self) -> str:
        """The next character that is not white space. Empty at the end."""
        start = self.passed + self.position
        while not (found := CONTENT.search(self.window, self.position)):
            self.check_length(self.passed - start)
            self.position = len(self.window)
            if not self.extend():
                return ""
        self.position = found.start()
        return found[0]

    def skip_line(self) -> None:
        end = self.window.find("\n", self.position)
        self.position = len(self.window) if end < 0 else end

    def take(self, character: str) -> bool:
        is_next = self.peek() == character
        self.position += is_next
        return is_next

    def expect(self, character: str) -> None:
        if not self.take(character):
            found = f"“{self.peek()}”" if self.peek() else "the end of the file"
            raise self.refusal(f"It is not valid JSON: expected “{character}” but found {found}.")

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self.window, self.position)
                shallow(value)
            except (RecursionError, RowError):
                raise self.refusal(TOO_DEEP) from None
            except json.JSONDecodeError as error:
                # Only an error at the window's edge, or in an open string, can be mended by reading on.
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self.window) - 16
                if is_cut:
                    self.check_length(len(self.window) - self.position)
                if not (is_cut and self.extend()):
                    cause = error.msg.removesuffix(" at")
                    raise self.refusal(f"It is not valid JSON: {cause}.", error.pos) from None
            except ValueError:
                raise self.refusal("It holds a number with thousands of digits.") from None
            else:
                if end < len(self.window) - 16 or not self.extend():
                    self.position = end
                    return value

    def check_length(self, length: int) -> None:
        limits.check(length, limits.ROW_CHARACTERS, f"A value or a gap after line {self.line}")

    def members(self, opening: str, closing: str) -> Iterator[int]:
        """Stops before each member of a list or an object, and gives its line."""
        self.expect(opening)
        while not self.take(closing):
            yield self.line_at(self.position)
            if self.peek() != closing:
                self.expect(",")


def rows(file: InputFile, layout: Layout) -> Rows:
    with file.text(layout.encoding) as stream:
        cursor = Cursor(stream, layout.encoding)
        while start := cursor.peek():
            if start in "`/":  # A code fence or a comment around the JSON, as chat assistants leave.
                cursor.skip_line()
                continue
            if start == "[":
                items: Iterator[tuple[int, Any]] = ((n, cursor.value()) for n in cursor.members("[", "]"))
            else:
                items = unwrapped(cursor)
            yield from converted(items, lambda row: {"text": row} if isinstance(row, str) else as_object(row))
            cursor.take(",")


def unwrapped(cursor: Cursor) -> Iterator[tuple[int, Any]]:
    """The documents under an object's keys, or else what the object itself stands for."""
    line = cursor.line_at(cursor.position)
    start = cursor.passed + cursor.position
    rest: Cells = {}
    is_wrapper = False
    for _ in cursor.members("{", "}"):
        key = str(cursor.value())
        cursor.expect(":")
        if cursor.peek() != "[" or names.matching(rest, names.TEXT):
            rest[key] = cursor.value()
        else:
            rest[key], holds_documents = [], False
            for item_line in cursor.members("[", "]"):
                item = cursor.value()
                if holds_documents := holds_documents or (not rest[key] and is_document(item)):
                    is_wrapper, start = True, cursor.passed + cursor.position
                    is_split = key in ("train", "test") and isinstance(item, dict)
                    yield item_line, {"split": key, **item} if is_split else item
                else:
                    rest[key].append(item)
                    cursor.check_length(cursor.passed + cursor.position - start)
        cursor.check_length(cursor.passed + cursor.position - start)
    if not is_wrapper:
        yield from ((line, item) for item in tabulated(rest))


def is_document(item: Any) -> bool:
    return isinstance(item, dict) and bool(names.matching(item, (*names.TEXT, *names.BODY, "title", "data")))


def tabulated(whole: Cells) -> list[Any]:
    """The rows of the other shapes in which a table is saved as one object, such as those of pandas."""
    parts = list(whole.values())
    if isinstance(whole.get("columns"), list) and isinstance(whole.get("data"), list):
        header = [str(name) for name in whole["columns"]]
        return [
            dict(zip(header, row, strict=False)) if isinstance(row, list) else row for row in whole["data"]
        ]
    if parts and all(isinstance(part, dict) for part in parts) and "data" not in whole:
        if is_document(whole):
            return [{column: cells.get(key) for column, cells in whole.items()} for key in parts[0]]
        return [{"id": key, **cells} for key, cells in whole.items()]
    are_columns = all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts)
    if are_columns and is_document(whole) and not any(isinstance(item, dict) for item in parts[0]):
        return [dict(zip(whole, row, strict=True)) for row in zip(*parts, strict=True)]
    lists = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)]
    is_itself = names.matching(whole, names.TEXT) or isinstance(whole.get("data"), dict)
    return max(lists, key=len) if lists and not is_itself else [whole]

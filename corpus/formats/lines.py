"""Plain text with a document on each line, and with fastText's labels if it has any."""

import re

from corpus.formats.input_file import BYTE_ORDER_MARK, InputFile, undecoded
from corpus.formats.layout import Layout
from corpus.formats.records import BadRow, Rows

# fastText's own example puts " , " between a label and the text.
LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*(?:, )?")


def rows(file: InputFile, layout: Layout) -> Rows:
    for number, line in enumerate(file.lines(layout.encoding), 1):
        line = line.removeprefix(BYTE_ORDER_MARK).strip()
        if cause := undecoded(line, layout.encoding):
            yield BadRow(number, cause)
        elif "__label__" in line:
            yield number, {"text": LABEL.sub("", line).strip(), "labels": LABEL.findall(line) or None}
        elif line:
            yield number, {"text": line}

"""Plain text with a document on each line, and with fastText's labels if it has any."""

import re

from corpus.formats.input_file import InputFile
from corpus.formats.layout import Layout
from corpus.formats.records import Cells, Rows, converted

# fastText's own example puts " , " between a label and the text.
LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*(?:, )?")


def cells_of(line: str) -> Cells:
    labelled = {"labels": LABEL.findall(line) or None} if "__label__" in line else {}
    return {"text": LABEL.sub("", line).strip() if labelled else line.strip(), **labelled}


def rows(file: InputFile, layout: Layout) -> Rows:
    return converted(file.filled_lines(layout.encoding), cells_of)

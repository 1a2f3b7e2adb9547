"""EndNote's XML, which Zotero and Mendeley write too."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from xml.etree import ElementTree

from corpus.formats import limits
from corpus.formats.input_file import BUFFER_BYTES, InputFile, undecoded
from corpus.formats.layout import Layout
from corpus.formats.records import BadRow, Cells, FormatError, RowError, Rows, converted

# EndNote's "label" is a shelf mark. Other elements keep their names.
NAMES = {"rec-number": "id", "electronic-resource-num": "doi", "label": "reference_label"}
LISTS = {"authors": "contributors/authors/author", "keywords": "keywords/keyword", "urls": "urls/*/url"}
LOOSE = re.compile(r"""&(#?\w{1,30};)?|<(?![/!?]|[a-zA-Z][\w:.-]*(/?>|\s+[\w:.-]+=["']|\s+/?>))|(?<=\]\])>""")
NESTED = ("titles", "periodical", "dates")


def text_of(element: ElementTree.Element) -> str:
    return " ".join("".join(element.itertext()).split())


def parsed(xml: str) -> ElementTree.Element:
    """Abstracts that were pasted in bring control characters, a bare & or <, and HTML's entities."""
    with suppress(ElementTree.ParseError):
        return ElementTree.fromstring(xml)
    mended = LOOSE.sub(lambda odd: html.escape(html.unescape(odd[0])), xml)
    try:
        return ElementTree.fromstring(re.sub(r"[\0-\x1f\ufffe\uffff]", " ", mended))
    except ElementTree.ParseError as error:
        raise RowError(f"Its XML is damaged: {error}.") from None


def cells_of(xml: str) -> Cells:
    record = parsed(xml)
    fields = (inner for outer in record for inner in (outer if outer.tag in NESTED else [outer]))
    cells: Cells = {
        NAMES.get(field.tag, field.tag): text_of(field) for field in fields if field.tag != "contributors"
    }
    return cells | {name: [*map(text_of, record.iterfind(path))] or None for name, path in LISTS.items()}


def records(file: InputFile, encoding: str) -> Iterator[tuple[int, str] | BadRow]:
    """Each is parsed alone, so that damage costs only its own record. No DOCTYPE reaches the parser."""
    rest = ""
    with file.text(encoding) as stream:
        while chunk := stream.read(BUFFER_BYTES):
            *whole, rest = (rest + chunk).split("</record>")
            limits.check(len(rest), limits.ROW_CHARACTERS, "A reference")
            for text in whole:
                xml = "<record" + re.split(r"<record(?=[\s>])", text, maxsplit=1)[-1] + "</record>"
                yield BadRow(0, cause) if (cause := undecoded(xml, encoding)) else (0, xml)
    if "</records>" not in rest:
        raise FormatError("The XML is damaged or cut short: its list of records does not end.")


def rows(file: InputFile, layout: Layout) -> Rows:
    return converted(records(file, layout.encoding), cells_of)

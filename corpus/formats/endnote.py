"""EndNote's XML, which Zotero and Mendeley write too."""

from xml.etree import ElementTree

from corpus.formats import limits
from corpus.formats.input_file import BUFFER_BYTES, InputFile
from corpus.formats.layout import Layout
from corpus.formats.records import Cells, FormatError, Rows

# EndNote's "label" is a shelf mark. Other elements keep their names.
NAMES = {"rec-number": "id", "electronic-resource-num": "doi", "label": "reference_label"}
LISTS = {"authors": "contributors/authors/author", "keywords": "keywords/keyword", "urls": "urls/*/url"}
NESTED = ("titles", "periodical", "dates")


def text_of(element: ElementTree.Element) -> str:
    return " ".join("".join(element.itertext()).split())


def cells_of(record: ElementTree.Element) -> Cells:
    fields = (inner for outer in record for inner in (outer if outer.tag in NESTED else [outer]))
    cells: Cells = {
        NAMES.get(field.tag, field.tag): text_of(field) for field in fields if field.tag != "contributors"
    }
    return cells | {name: [*map(text_of, record.iterfind(path))] or None for name, path in LISTS.items()}


def rows(file: InputFile, layout: Layout) -> Rows:
    parser: ElementTree.XMLPullParser = ElementTree.XMLPullParser()
    pending = 0
    with file.text(layout.encoding) as stream:
        try:
            # `sniffing` lets no DOCTYPE through, so there are no entities to expand.
            chunk = stream.read(BUFFER_BYTES).lstrip("\ufeff \t\r\n")
            while chunk:
                limits.check_reference(pending := pending + len(chunk))
                parser.feed(chunk)
                chunk = stream.read(BUFFER_BYTES)
                for *_, element in parser.read_events():
                    if isinstance(element, ElementTree.Element) and element.tag == "record":
                        yield 0, cells_of(element)
                        element.clear()
                        pending = 0
            parser.close()
        except ElementTree.ParseError as error:
            raise FormatError(f"The XML is damaged or cut short: {error}.") from error

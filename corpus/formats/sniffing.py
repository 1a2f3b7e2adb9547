"""Tells a file's format from its first bytes."""

import re

from corpus.formats import headers, names
from corpus.formats.input_file import BYTE_ORDER_MARK, HEAD_BYTES, InputFile, encoding_of
from corpus.formats.layout import FORMATS, Layout
from corpus.formats.records import FormatError, UnknownEncoding

# The line that starts a reference, which may follow a database's few lines about itself.
REFERENCE = re.compile(
    r"(?:^|[\r\n])(?:(?P<ris>TY\s\s?[-–]\s)|(?P<pubmed>PMID[-–] ?\d)|(?P<wos>PT [A-Z]\s+[A-Z][A-Z\d] )"
    r"|[ \t]*(?P<bibtex>@\w+\s*[{(][^=\r\n]*,\s*[\w-]+\s*=|(?i:@string)\s*\{))"
)
OTHER_BINARY = {
    rb"%PDF-": "a PDF",
    rb"\xd0\xcf\x11\xe0": "an older Office file, or one with a password",
    rb"SQLite format": "an SQLite database",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
    rb"7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|\x28\xb5\x2f\xfd|(?s:.{257})ustar[ \0]+0*\0": "an archive other than ZIP",
}
OTHER_TEXT = {
    r"<(\?xml|!doctype|html|table|xml)\b": "XML or HTML",
    r"%0 ": "an EndNote tagged file (choose the RIS style when you export)",
    r"RT \w.*\s+[A-Z][A-Z\d] ": "a RefWorks tagged file (choose RIS when you export)",
    r"\{\\rtf": "a Rich Text document",
}
OTHER_ZIPS = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "META-INF/manifest.xml": "an OpenDocument file",
    "Index/Document.iwa": "a Numbers or Pages file",
    "xl/workbook.bin": "a binary Excel workbook",
}


def refusal(kind: str) -> FormatError:
    return FormatError(f"The file is {kind}. Use one of these: {', '.join(FORMATS.values())}.")


def sniff(file: InputFile, name: str, encoding: str | None) -> Layout:
    """A layout with the format and the encoding. The name only settles what the content cannot."""
    with file.binary() as stream:
        head = stream.read(HEAD_BYTES)
    if head.startswith((b"PK\3\4", b"PK\5\6", b"PAR1")):
        with file.path.open("rb") as stream:
            if file.member or stream.read(4) != head[:4]:
                raise FormatError("A workbook, a ZIP or a Parquet file cannot be read inside an archive.")
        return Layout("parquet" if head.startswith(b"PAR1") else zip_format(file), encoding or "")
    for signature, kind in OTHER_BINARY.items():
        if re.match(signature, head):
            raise refusal(kind)
    layout = Layout("csv", encoding or encoding_of(head))
    text = head.decode(layout.encoding, "ignore").lstrip(f"{BYTE_ORDER_MARK} \t\r\n")
    if not text:
        raise FormatError("The file is empty, or has nothing but blank lines in its first MiB.")
    if text.count("\0") > len(text) / 10:
        raise UnknownEncoding(f"It is not text in {layout.encoding}. Choose its encoding.")
    found = text_format(text, name)
    return Layout(found, layout.encoding, header_line=int(found != "lines"))


def zip_format(file: InputFile) -> str:
    with file.archive() as archive:
        members = set(archive.namelist())
    for member, kind in OTHER_ZIPS.items():
        if member in members:
            raise refusal(kind)
    return "xlsx" if "xl/workbook.xml" in members else "zip"


def text_format(text: str, name: str) -> str:
    if re.match(r"(<\?xml[^>]*>\s*)?<xml>\s*<records", text):
        return "endnote"
    # After an odd number of quotes, it would be inside a cell.
    if (start := REFERENCE.search(text, 0, 20_000)) and text.count('"', 0, start.start()) % 2 == 0:
        return str(start.lastgroup)
    for pattern, kind in OTHER_TEXT.items():
        if re.match(pattern, text[:500], re.IGNORECASE):
            raise refusal(kind)
    text = re.sub(r"\A(?:(?:```|//).*\s+)+(?=[\[{])", "", text)
    if re.match(r'\[\s*([{\["\]]|$)', text):
        return "json"
    top = re.split(r"\r\n?|\n", text, maxsplit=headers.TOP_LINES)[: headers.TOP_LINES]
    lines = [line for line in top if line.strip()]
    objects = sum(bool(re.match(r"\s*\{.*\}\s*,?\s*$", line)) for line in lines)
    is_named_lines = bool(re.search(r"\.(jsonl|ndjson)(\.gz)?$", name.casefold()))
    if not re.match(r"""\{\s*(["'}]|$)""", text):
        is_json = objects > len(lines) / 2 or (objects and is_named_lines)
        return "jsonl" if is_json else "lines" if are_plain_lines(top, name) else "csv"
    opens_block = lines[0].rstrip().endswith(("{", "["))
    return "jsonl" if not opens_block and (is_named_lines or (objects and len(lines) > 1)) else "json"


def are_plain_lines(top: list[str], name: str) -> bool:
    """Sentences, whose commas have a space after them, and not the rows of a table."""
    lines = [line for line in top if line.strip()]
    if any(names.matching(re.split(r"[,;|\t]", line), names.KNOWN) for line in lines[:5]):
        return False
    if any(re.match(r"(.* )?__label__", line) and not line.startswith('"') for line in lines[:5]):
        return True
    if sum(bool(re.search(r"\t|[,;|](?! |\d{3}\b|$)", line)) for line in lines) > len(lines) / 3:
        return False
    is_quoted = any(re.search(r'^".*"$|[,;]"\S|"[,;]\S', line) for line in lines)
    is_regular = any(len({line.count(m) for line in lines}) == 1 for m in ",;|" if m in lines[0])
    has_heading = headers.find_header([(number, [line]) for number, line in enumerate(top, 1)])
    return ".txt" in name[-7:] or not (is_quoted or is_regular or has_heading)

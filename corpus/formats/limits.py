"""The stated limits on an imported file, each well above real use."""

from corpus.formats.records import FormatError, RowError

FILE_BYTES = 4 * 2**30
UNPACKED_BYTES = 16 * 2**30
# A packed file may also grow only this many times, once it is past the size that any file may reach.
PACKING_RATIO = 500
ALWAYS_UNPACKED_BYTES = 64 * 2**20
# A workbook is the one format that is held in memory whole.
WORKBOOK_BYTES = 2 * 2**30
WORKBOOK_CELLS = 50_000_000

DOCUMENT_CHARACTERS = 2_000_000
ROW_CHARACTERS = 16_000_000
ID_CHARACTERS = 255
LABEL_CHARACTERS = 200
LABELS = 5_000
SOURCES = 50
SOURCE_CHARACTERS = 100
# Excel may save all of a sheet's 1,048,576 rows.
BLANK_LINES = 1_100_000
COLUMNS = 6_000
NESTING = 32


def size(count: int) -> str:
    """A number of bytes for a message."""
    return f"{count / 2**30:.3g} GiB" if count >= 2**30 else f"{count / 2**20:.4g} MiB"


def unpacked_bytes(packed: int) -> int:
    """How far a packed file of this size may grow."""
    return min(UNPACKED_BYTES, max(ALWAYS_UNPACKED_BYTES, packed * PACKING_RATIO))


def check(count: int, limit: int, subject: str, unit: str = "characters", *, of_row: bool = False) -> None:
    if count > limit:
        raise (RowError if of_row else FormatError)(f"{subject} has more than {limit:,} {unit}, the limit.")


def check_counts(labels: int, sources: int) -> None:
    check(labels, LABELS, "The file", "different labels")
    check(sources, SOURCES, "The file", "sources of suggestions")

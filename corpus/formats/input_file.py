"""A file's bytes and lines: unpacked, held to the limits, and counted for progress."""

import gzip
import io
import itertools
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from corpus.formats import limits
from corpus.formats.records import BadRow, FormatError

Progress = Callable[[float], object]

HEAD_BYTES = 2**20
BUFFER_BYTES = 2**18
GZIP = b"\x1f\x8b"
BYTE_ORDER_MARK = "\ufeff"
BLANK = " \t\r\n,;"
# One for each script. Short Western text would often be taken for another of the Latin encodings.
RECOGNISED = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "cp950", "gb18030"),
)
DAMAGE = (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, NotImplementedError, UnicodeDecodeError)


class Metered(io.RawIOBase):
    """Tells `on_read` how many bytes have come from a stream so far."""

    def __init__(self, stream: Any, on_read: Callable[[int], object]) -> None:
        self.stream = stream
        self.on_read = on_read
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self.stream.readinto(buffer)
        self.count += count
        self.on_read(self.count)
        return count


@dataclass(frozen=True)
class InputFile:
    path: Path
    progress: Progress = lambda fraction: None
    member: tuple[zipfile.ZipFile, zipfile.ZipInfo] | None = None

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        if self.member:
            archive, entry = self.member
            with named_damage(), archive.open(entry) as packed:
                size = max(entry.file_size, 1)
                yield io.BufferedReader(Metered(packed, lambda count: self.progress(count / size)))
            return
        size = self.path.stat().st_size
        with named_damage(), self.path.open("rb") as stored:

            def on_read(count: int) -> None:
                check_unpacked(count, size)
                self.progress(stored.tell() / max(size, 1))

            stream = gzip.GzipFile(fileobj=stored) if stored.peek(2).startswith(GZIP) else stored
            yield io.BufferedReader(Metered(stream, on_read), BUFFER_BYTES)

    @contextmanager
    def text(self, encoding: str) -> Iterator[IO[str]]:
        """Bytes that do not fit the encoding become lone surrogates, which `undecoded` finds row by row."""
        with self.binary() as stream:
            try:
                yield io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")
            except UnicodeError as error:
                raise FormatError(f"The file is not valid {encoding}: {error}.") from error

    def lines(self, encoding: str) -> Iterator[str]:
        """Blank lines wait until something follows them, so that a flood of them costs little."""
        with self.text(encoding) as text:
            blank: list[str] = []
            allowance = limits.BLANK_LINES
            for number, line in enumerate(iter(partial(text.readline, limits.ROW_CHARACTERS + 1), ""), 1):
                if len(line) > limits.ROW_CHARACTERS:
                    limits.check(len(line), limits.ROW_CHARACTERS, f"Line {number:,}")
                if not line.lstrip(BLANK):
                    blank.append(line)
                    if (allowance := allowance - 1 - len(line) // 64) < 0:
                        raise FormatError(f"By line {number:,} the file has more blank lines than the limit.")
                    continue
                if blank:
                    yield from blank
                    blank.clear()
                allowance += 2
                yield line

    def filled_lines(self, encoding: str) -> Iterator[tuple[int, str] | BadRow]:
        for number, raw in enumerate(self.lines(encoding), 1):
            if line := raw.removeprefix(BYTE_ORDER_MARK).rstrip():
                yield BadRow(number, cause) if (cause := undecoded(line, encoding)) else (number, line)

    def entries(self, encoding: str, start: str) -> Iterator[tuple[int, str] | BadRow]:
        """The text from each line that begins with the pattern `start` to the next, less blank lines."""
        begins = re.compile(start).match
        entry: list[str] = []
        first = length = 0
        for number, raw in enumerate(itertools.chain(self.lines(encoding), [""]), 1):
            line = raw.lstrip(BYTE_ORDER_MARK).rstrip()
            if begins(line) or not raw:
                if entry:
                    cause = undecoded(text := "\n".join(entry), encoding)
                    yield BadRow(first, cause) if cause else (first, text)
                entry, first, length = [], number, 0
            if first and line:
                limits.check(length := length + len(line), limits.ROW_CHARACTERS, "A reference")
                entry.append(line)

    def check_size(self) -> None:
        size = self.path.stat().st_size
        if size > (limit := limits.FILE_BYTES):
            raise FormatError(f"The file is {limits.size(size)}. The limit is {limits.size(limit)}.")
        with self.path.open("rb") as stored:
            is_gzip = stored.read(2) == GZIP
            stored.seek(max(0, size - 4))
            stated = int.from_bytes(stored.read(), "little")
        # A gzip file ends with its unpacked size, unless it was cut short. Unpacking it tells which, far
        # sooner than reading its rows would.
        if is_gzip and stated > limits.unpacked_bytes(size):
            with self.binary() as stream:
                while stream.read(HEAD_BYTES):
                    pass

    @contextmanager
    def archive(self) -> Iterator[zipfile.ZipFile]:
        """zipfile reads no more of a member than its stated size, so the stated sizes can be trusted."""
        with named_damage(), zipfile.ZipFile(self.path) as archive:
            entries = archive.infolist()
            check_unpacked(sum(entry.file_size for entry in entries), self.path.stat().st_size)
            if any(entry.header_offset < 0 for entry in entries):
                raise zipfile.BadZipFile("its start is missing")
            if any(entry.flag_bits & 1 for entry in entries):
                raise FormatError("The ZIP is protected by a password. Pack it again without one.")
            if {entry.compress_type for entry in entries} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise FormatError("The ZIP uses an unusual compression. Pack it again with Deflate.")
            yield archive

    def part(self, start: float, end: float, **changes: Any) -> "InputFile":
        """Reading it covers that part of the progress."""
        return replace(self, progress=lambda done: self.progress(start + done * (end - start)), **changes)


@contextmanager
def named_damage() -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise FormatError(f"The packed file is damaged or cut short: {error}.") from error


def check_unpacked(unpacked: int, packed: int) -> None:
    if unpacked > (limit := limits.unpacked_bytes(packed)):
        raise FormatError(f"The file unpacks to more than {limits.size(limit)}, the limit for its size.")


def undecoded(text: str, encoding: str) -> str | None:
    """The cause, if some of this text's bytes did not fit the encoding."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return f"It has bytes that are not {encoding}. Choose the encoding that the file was saved in."
    return None


def encoding_of(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=HEAD_BYTES, include_encodings=RECOGNISED, compat_names=False)
    # What follows an ASCII start may not be ASCII, and a few control characters make short text look binary.
    return "utf-8" if found["encoding"] in (None, "ascii", "utf-8-sig") else found["encoding"]

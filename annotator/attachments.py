"""Sending a file that is made for the request."""

import tempfile
from collections.abc import Callable
from typing import IO

from django.http import FileResponse
from django.utils.text import slugify

from corpus.formats import Writer


def download(name: str, writer: Writer, write: Callable[[IO[bytes]], None]) -> FileResponse:
    """The file is finished before its first byte is sent, so a failure cannot pass for a short export."""
    file = tempfile.TemporaryFile(buffering=2**18)  # noqa: SIM115  The response closes it.
    try:
        write(file)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    filename = (slugify(name, allow_unicode=True) or "project") + writer.suffix
    return FileResponse(file, as_attachment=True, filename=filename, content_type=writer.content_type)

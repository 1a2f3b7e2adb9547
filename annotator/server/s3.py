"""Files on S3 or a store like it. It is imported only when one is set."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, ParamValidationError
from django.core.files import File
from s3transfer.exceptions import RetriesExceededError
from storages.backends.s3 import S3Storage

from annotator.server.outages import FilesAway

CLIENT = Config(
    # By default boto3 adds checksums, which other vendors' stores refuse, or keep as part of the file.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
    # By default a request would wait five minutes for a store that is away.
    connect_timeout=5,
    read_timeout=30,
    retries={"mode": "standard", "total_max_attempts": 2},
)
# These answers would be the same for any file, and end when the store or its keys are put right.
AWAY_STATUSES = (401, 403, 408, 429, 500, 502, 503, 504, 507)
AWAY_CODES = ("ExpiredToken", "NoSuchBucket", "RequestTimeout")


@contextmanager
def usual_errors() -> Iterator[None]:
    """Raises what a folder would, so that no caller needs to know boto3's errors."""
    try:
        yield
    except ClientError as error:
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode")
        if status in AWAY_STATUSES or error.response.get("Error", {}).get("Code") in AWAY_CODES:
            raise FilesAway(f"GAINSAY_FILES: {error}") from error
        raise (FileNotFoundError if status == 404 else OSError)(f"GAINSAY_FILES: {error}") from error
    except ParamValidationError as error:
        raise OSError(f"GAINSAY_FILES: {' '.join(str(error).split())}") from error
    except (BotoCoreError, Boto3Error, RetriesExceededError) as error:
        raise FilesAway(f"GAINSAY_FILES: {error}") from error


class BucketStorage(S3Storage):
    def __init__(self, **options: Any) -> None:
        super().__init__(client_config=CLIENT, max_memory_size=2**26, **options)

    @usual_errors()
    def open(self, name: str, mode: str = "rb") -> File:
        return super().open(name, mode).open(mode)  # The second fetches it now, not at the first read.

    save = usual_errors()(S3Storage.save)
    delete = usual_errors()(S3Storage.delete)
    exists = usual_errors()(S3Storage.exists)
    listdir = usual_errors()(S3Storage.listdir)
    size = usual_errors()(S3Storage.size)

"""Parquet, which needs the `parquet` extra."""

import json

from corpus.formats.input_file import InputFile, check_unpacked
from corpus.formats.layout import Layout
from corpus.formats.records import FormatError, Rows

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise FormatError('Parquet needs one more package: pip install "gainsay[parquet]"') from None

READ_ROWS = 256


def class_names(schema: pa.Schema) -> dict[str, dict[int, str]]:
    """Hugging Face data sets store a label as a number, and its name in the schema."""
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        inner = {
            column: feature[0] if isinstance(feature, list) else feature.get("feature", feature)
            for column, feature in features.items()
        }
        return {column: dict(enumerate(kind["names"])) for column, kind in inner.items() if "names" in kind}
    except (TypeError, LookupError, ValueError, AttributeError):
        return {}


def in_microseconds(field: pa.Field) -> pa.Field:
    """Python's times hold no nanoseconds, which pandas writes."""
    kind = field.type
    if getattr(kind, "unit", None) == "ns":
        is_date = pa.types.is_timestamp(kind)
        kind = pa.timestamp("us", kind.tz) if is_date else pa.type_for_alias(str(kind).replace("ns", "us"))
    elif pa.types.is_struct(kind):
        kind = pa.struct(map(in_microseconds, kind))
    elif pa.types.is_list(kind) or pa.types.is_large_list(kind):
        kind = pa.large_list(in_microseconds(kind.value_field))
    return field.with_type(kind)


def rows(file: InputFile, layout: Layout) -> Rows:
    try:
        with pq.ParquetFile(file.path, buffer_size=2**20, pre_buffer=False) as table:
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            # Runs of one value take no room in the file, so each row is counted as well.
            stated = sum(group.total_byte_size + 8 * group.num_rows for group in groups)
            check_unpacked(stated, file.path.stat().st_size)
            named = class_names(table.schema_arrow)
            schema, number = pa.schema(map(in_microseconds, table.schema_arrow)), 0
            for batch in table.iter_batches(READ_ROWS, use_threads=False):
                for cells in batch.cast(schema, safe=False).to_pylist(maps_as_pydicts="lossy"):
                    for column in named.keys() & cells.keys():
                        code, name_of = cells[column], named[column].get
                        cells[column] = [*map(name_of, code)] if isinstance(code, list) else name_of(code)
                    number += 1
                    yield number, cells
                file.progress(number / table.metadata.num_rows)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise FormatError(f"The Parquet file is damaged: {error}") from error

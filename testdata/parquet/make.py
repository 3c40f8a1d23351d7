"""Writes the files beside this one with pyarrow, in the columns that the reference uses: python make.py"""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

text = pa.string()
schema = pa.schema(
    {
        "sample_id": text,
        "vuln_id": text,
        "crate_name": text,
        "granularity": text,
        "year": pa.int64(),
        "is_vulnerable": pa.bool_(),
        "cwe_type": pa.list_(text),
        "vulnerable_functions": pa.map_(text, pa.list_(text)),
        "vulnerable_lines": pa.map_(text, pa.list_(pa.int64())),
        "files": pa.list_(pa.struct({"path": text, "content": text})),
    },
    metadata={"benchmark_name": "test", "tag": "", "mutations_metadata": "{}"},
)


def row(number):
    vulnerable = number % 2 == 0
    values = [
        f"v{number}/s-{number}-file",
        f"v{number}",
        None,
        "file",
        2020 + number,
        vulnerable,
        ["CWE-125"] if vulnerable else [],
        {"src/lib.rs": ["fn f()"]} if vulnerable else {},
        {"src/lib.rs": [number + 1]} if vulnerable else {},
        [{"path": "Cargo.toml", "content": "[package]"}, {"path": "src/lib.rs", "content": f"fn f() {{}} // é{number}"}],
    ]
    return dict(zip(schema.names, values))


table = pa.Table.from_pylist([row(number) for number in range(3)], schema)
delta = {"year": "DELTA_BINARY_PACKED", "files.list.element.content": "DELTA_LENGTH_BYTE_ARRAY"}
forms = {
    "snappy": {},
    "gzip": {"compression": "gzip", "row_group_size": 2},
    "zstd": {"compression": "zstd", "data_page_version": "2.0"},
    "uncompressed": {"compression": "none"},
    "delta": {"compression": "none", "data_page_version": "2.0", "use_dictionary": False, "column_encoding": delta},
    "brotli": {"compression": "brotli"},
}
for name, options in forms.items():
    pq.write_table(table, Path(__file__).with_name(f"{name}.parquet"), write_statistics=False, **options)

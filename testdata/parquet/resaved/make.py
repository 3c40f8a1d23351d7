"""Saves original.parquet again with other programs, without its last row and in reverse order.

`prepare-dataset` wrote original.parquet, and release 0.1.0 wrote version-0.1.0.parquet from the same checkout.
Run it in this folder, after `pip install pandas polars pyarrow duckdb datasets`.
"""

import datasets
import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

SOURCE, ROWS = "original.parquet", [2, 1, 0]
MAPS = ["vulnerable_functions", "vulnerable_lines"]

pq.write_table(pq.read_table(SOURCE).take(ROWS), "pyarrow.parquet")
pl.read_parquet(SOURCE)[ROWS].write_parquet("polars.parquet")
pl.read_parquet("version-0.1.0.parquet").write_parquet("version-0.1.0-polars.parquet")
query = f"from '{SOURCE}' where sample_id != 'v2/d-file' order by sample_id desc"
duckdb.sql(f"copy ({query}) to 'duckdb.parquet'")
duckdb.sql(f"copy ({query}) to 'duckdb-v2.parquet' (parquet_version v2, compression zstd)")
pd.read_parquet(SOURCE, dtype_backend="pyarrow").iloc[ROWS].to_parquet("pandas-arrow.parquet", index=True)

# Without Arrow's types, pandas cannot write the maps that it has read. As dicts they become structs.
frame = pd.read_parquet(SOURCE).iloc[ROWS]
frame.assign(**{name: frame[name].map(dict) for name in MAPS}).to_parquet("pandas-dicts.parquet", index=True)

# As in docs/datasets.md.
table = pq.read_table(SOURCE)
for index, field in enumerate(table.schema):
    if pa.types.is_map(field.type):
        entry = pa.struct({"key": field.type.key_type, "value": field.type.item_type})
        table = table.set_column(index, field.name, table[index].cast(pa.list_(entry)))
datasets.Dataset(table).select(ROWS).to_parquet("datasets.parquet")

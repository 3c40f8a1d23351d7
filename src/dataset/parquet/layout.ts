import type { SchemaElement } from "hyparquet-writer";

/** A key of the file metadata that only our files have. */
export const FORMAT_KEY = "mizan_format";
export const FORMAT_VERSION = 1;

/**
 * Parquet has no checksum, so ours ends the `created_by` field: the SHA-256 of the file with zeros in its place.
 * Another program that rewrites the file keeps the metadata but not that field, and so leaves no stale checksum.
 */
export const CREATED_BY = "rustmizan sha256:";
export const BLANK_CHECKSUM = "0".repeat(64);

type Field = (name: string) => SchemaElement[];

const repetition_type = "OPTIONAL";
const text: Field = (name) => [
  { name, repetition_type, type: "BYTE_ARRAY", converted_type: "UTF8", logical_type: { type: "STRING" } },
];
const bytes: Field = (name) => [{ name, repetition_type, type: "BYTE_ARRAY" }];
const int64: Field = (name) => [{ name, repetition_type, type: "INT64" }];
const flag: Field = (name) => [{ name, repetition_type, type: "BOOLEAN" }];

function list(element: Field): Field {
  return (name) => [
    { name, repetition_type, converted_type: "LIST", logical_type: { type: "LIST" }, num_children: 1 },
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    ...element("element"),
  ];
}

function map(value: Field): Field {
  return (name) => [
    { name, repetition_type, converted_type: "MAP", logical_type: { type: "MAP" }, num_children: 1 },
    { name: "key_value", repetition_type: "REPEATED", num_children: 2 },
    ...text("key").map((key) => ({ ...key, repetition_type: "REQUIRED" as const })),
    ...value("value"),
  ];
}

function struct(fields: Readonly<Record<string, Field>>, repetition: "OPTIONAL" | "REQUIRED" = repetition_type): Field {
  return (name) => [
    { name, repetition_type: repetition, num_children: Object.keys(fields).length },
    ...Object.entries(fields).flatMap(([child, field]) => field(child)),
  ];
}

const REFERENCE_FIELDS = {
  sample_id: text,
  vuln_id: text,
  crate_name: text,
  granularity: text,
  year: int64,
  is_vulnerable: flag,
  cwe_type: list(text),
  vulnerable_functions: map(list(text)),
  vulnerable_lines: map(list(int64)),
  /** `Cargo.toml` and the `.rs` files. */
  files: list(struct({ path: text, content: text })),
};

const anyFiles = list(struct({ path: text, content: bytes, executable: flag }));
const FIELDS = {
  ...REFERENCE_FIELDS,
  /** The rest of the crate. */
  other_files: anyFiles,
  /** Path dependencies and the workspace, relative to the checkout's root. */
  support_files: anyFiles,
  advisory_ids: list(text),
  label_origin: text,
  cwe_unknown: flag,
  /** JSON. */
  provenance: text,
  /** The files that mutations touched, as they were before. */
  original_files: anyFiles,
  /** JSON: what the metadata says of the pack, since most programs drop that when they save a table. */
  pack_info: text,
  published: text,
  also_public_as: text,
  /** JSON. */
  evidence: text,
};

export type Column = keyof typeof FIELDS;

export const REFERENCE_COLUMNS = Object.keys(REFERENCE_FIELDS) as Column[];
export const COLUMNS = Object.keys(FIELDS) as Column[];
export const SOURCE_COLUMNS: readonly Column[] = ["files", "other_files", "support_files"];

export function schemaOf(columns: readonly Column[]): SchemaElement[] {
  return struct(Object.fromEntries(columns.map((name) => [name, FIELDS[name]])), "REQUIRED")("schema");
}

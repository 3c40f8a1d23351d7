import { entryOf } from "../../base/collections.ts";
import { type CrateCode, compiledFiles, compilesNothing } from "../../dataset/labels/crate-code.ts";
import { headerOf } from "../../dataset/labels/items.ts";
import { type LocatedLabel, locateLabels, overlaps } from "../../dataset/labels/locate-labels.ts";
import type { Labels, Sample } from "../../dataset/sample.ts";
import type { SourceFile } from "../../rust/crate.ts";
import { indexFrom } from "../../rust/syntax/tokens.ts";
import { type Lines, linesOf } from "../../text/lines.ts";
import { type AuditFinding, quoted } from "./finding.ts";

type Fault = Omit<AuditFinding, "samples">;

/** The faults that show in one sample alone. */
export function labelFindings(sample: Sample, code: CrateCode): AuditFinding[] {
  const faults = [...verdictFaults(sample), ...fileFaults(sample.labels, code)];
  if (compilesNothing(code)) {
    faults.push({ rule: "compiles-nothing", severity: "error", message: "Its library and programs define nothing." });
  }
  return faults.map(({ rule, severity, message }) => ({ rule, severity, samples: [sample.id], message }));
}

function* verdictFaults({ labels, cweUnknown }: Sample): Generator<Fault> {
  const rule = "label-against-verdict";
  const kinds = [
    { name: "CWE", isGiven: labels.cweTypes.length > 0, isOptional: cweUnknown },
    { name: "function", isGiven: Object.values(labels.functions).flat().length > 0 },
    { name: "line", isGiven: Object.values(labels.lines).flat().length > 0 },
  ];
  for (const { name, isGiven, isOptional } of kinds) {
    if (isGiven && !labels.isVulnerable)
      yield { rule, severity: "error", message: `It is fixed, yet has ${name} labels.` };
    if (!isGiven && labels.isVulnerable && !isOptional) {
      yield { rule, severity: "warning", message: `It is vulnerable, yet has no ${name} label.` };
    }
  }
}

function* fileFaults(labels: Labels, code: CrateCode): Generator<Fault> {
  const paths = new Set([...Object.keys(labels.functions), ...Object.keys(labels.lines)]);
  const compiled = paths.size > 0 ? compiledFiles(code) : [];
  for (const path of paths) {
    const file = code.files.find((candidate) => candidate.path === path);
    if (file === undefined) {
      yield { rule: "label-points-at-nothing", severity: "error", message: `The crate has no Rust file ${path}.` };
      continue;
    }
    if (!compiled.includes(file)) {
      yield { rule: "label-not-compiled", severity: "warning", message: `No mod or include! leads to ${path}.` };
    }
    const [lines, labelledLines] = [linesOf(file.text), entryOf(labels.lines, path) ?? []];
    const located = locateLabels(file.text, entryOf(labels.functions, path) ?? [], labelledLines);
    for (const label of located) yield* signatureFaults(file, lines, label);
    for (const line of new Set(labelledLines)) yield* lineFaults(file, lines, line, located);
  }
}

function* signatureFaults({ path, text }: SourceFile, lines: Lines, label: LocatedLabel): Generator<Fault> {
  const { items, candidates, asWritten } = label;
  const [item] = items;
  const subject = `${path}: ${quoted(label.signature)}`;
  if (item === undefined) {
    yield {
      rule: "label-points-at-nothing",
      severity: "error",
      message: `${subject} fits no function, impl or trait.`,
    };
    return;
  }
  if (!asWritten) {
    const message = `${subject} is written ${quoted(headerOf(text, item))}.`;
    yield { rule: "label-not-as-written", severity: "warning", message };
  }
  if (candidates.length > 1) {
    const linesOfItems = (some: typeof items): string => some.map(({ span }) => lines.lineAt(span.start)).join(", ");
    const settled = items.length < candidates.length ? ` The labelled lines point to ${linesOfItems(items)}.` : "";
    const message = `${subject} fits the items at lines ${linesOfItems(candidates)}.${settled}`;
    yield { rule: "label-ambiguous", severity: "warning", message };
  }
}

function* lineFaults(
  { path, code }: SourceFile,
  lines: Lines,
  line: number,
  located: readonly LocatedLabel[],
): Generator<Fault> {
  const span = lines.spanOf(line);
  const lastToken = code[indexFrom(code, span.end) - 1];
  if (lastToken === undefined || !overlaps(lastToken, span)) {
    const why = line > lines.count ? `lies past the file's end, line ${lines.count}` : "holds no code";
    yield { rule: "label-points-at-nothing", severity: "error", message: `${path}:${line} ${why}.` };
  } else if (!located.some(({ items }) => items.some((item) => overlaps(item.span, span)))) {
    yield {
      rule: "line-outside-item",
      severity: "warning",
      message: `${path}:${line} lies outside every labelled item.`,
    };
  }
}

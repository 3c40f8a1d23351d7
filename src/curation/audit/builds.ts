import { realpath } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { relative } from "node:path";
import pMap from "p-map";
import { compareText } from "../../base/collections.ts";
import { MizanError } from "../../base/errors.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { type BuildContext, type CheckSession, openBuildContext } from "../../cargo/check/check-session.ts";
import { isError } from "../../cargo/check/messages.ts";
import { libraryOf } from "../../cargo/metadata.ts";
import { readRustFiles } from "../../cargo/package-files.ts";
import { readWorkspace } from "../../dataset/checkout/workspace.ts";
import type { CodeSample } from "../../dataset/mizan-json.ts";
import type { Sample, SampleSource } from "../../dataset/sample.ts";
import { type Batch, batchesOf } from "../../mutate/checkout/batches.ts";
import { groupDuplicates, type SampleGroup } from "../../mutate/checkout/duplicates.ts";
import { settled } from "../../mutate/engine/compiler/targets.ts";
import { withPackage } from "../pairs/cargo.ts";
import type { AuditFinding, AuditSubject } from "./finding.ts";

/** `run` says why these samples, which are one crate to the compiler, do not build. Undefined if they do. */
type Check = Readonly<{ ids: readonly string[]; run(): Promise<string | undefined> }>;

/** Checks the library and the programs of each sample, with its default features. */
export async function buildFindings(
  { root, samples, readSource }: AuditSubject,
  work: WorkOptions,
): Promise<AuditFinding[]> {
  const buildContext = await openBuildContext(root ?? tmpdir(), availableParallelism(), work);
  const batches = root === undefined ? [] : await batchesIn(root, samples, buildContext);
  const checks: Check[] =
    root === undefined
      ? samples.map((sample) => ({
          ids: [sample.id],
          run: async () => checkUnpacked(sample, await readSource(sample.id), buildContext),
        }))
      : batches.flatMap((batch) =>
          batch.crates.map((group) => ({ ids: group.ids, run: () => checkInBatch(batch, group) })),
        );

  let done = 0;
  const findingsOf = async ({ ids, run }: Check): Promise<AuditFinding[]> => {
    if (work.signal?.aborted) return [];
    const message = await run();
    done += ids.length;
    work.reporter?.progress("Building", done, samples.length);
    return message === undefined ? [] : [{ rule: "does-not-build", severity: "error", samples: ids, message }];
  };
  try {
    const findings = await pMap(checks, findingsOf, { concurrency: buildContext.jobs, stopOnError: false });
    return findings.flat().sort((a, b) => compareText(String(a.samples), String(b.samples)));
  } catch (error) {
    throw error instanceof AggregateError ? error.errors[0] : error;
  } finally {
    await Promise.all(batches.map((batch) => batch.close()));
    work.signal?.throwIfAborted();
  }
}

async function batchesIn(root: string, samples: readonly Sample[], buildContext: BuildContext): Promise<Batch[]> {
  // Building looks at no label.
  const unlabelled = {
    is_vulnerability: false,
    cwe_type: [],
    vulnerable_functions: {},
    vulnerable_lines: {},
    deps: [],
  };
  const listed = samples.map(({ id }): CodeSample => ({ ...unlabelled, path_to_crate: id }));
  const workspace = await readWorkspace(await realpath(root));
  return batchesOf(workspace, await groupDuplicates(workspace, listed, "blind"), buildContext);
}

function checkUnpacked(sample: Sample, { crateFolder, files, support }: SampleSource, buildContext: BuildContext) {
  const entries = [...support, ...files.map((file) => ({ ...file, path: `${crateFolder}/${file.path}` }))];
  return withPackage(entries, async (root) => {
    const cause = await explained(async () => {
      const [batch] = await batchesIn(root, [sample], buildContext);
      const [group] = batch?.crates ?? [];
      return batch && group && checkInBatch(batch, group);
    });
    return cause?.replaceAll(`${root}/`, "");
  });
}

function checkInBatch(batch: Batch, group: SampleGroup): Promise<string | undefined> {
  return explained(() => batch.withSession(group, (session) => firstError(session, group.needs.crateFolder)));
}

async function firstError({ copy, checker, plan }: CheckSession, crateFolder: string): Promise<string | undefined> {
  const folder = copy.pathOf(crateFolder);
  const member = copy.members.find((candidate) => candidate.folder === folder);
  if (member === undefined) return "Its Cargo.toml has no [package].";
  const roots = member.targets.filter((target) => target === libraryOf(member) || target.kind.includes("bin"));
  const units = plan.units.filter(
    ({ kind, root }) => kind !== "test" && roots.some(({ src_path }) => src_path === root),
  );
  if (units.length === 0) return plan.problem ?? "It has no library and no program.";
  checker.write(folder, readRustFiles(folder));
  const verdicts = await settled(units.map((unit) => checker.check(unit)));
  const error = verdicts.flatMap(({ messages }) => messages).find(isError);
  const [span] = error?.spans ?? [];
  return (
    error && `${span ? `${relative(folder, span.path)}:${span.line}: ` : ""}${error.text.replaceAll(`${folder}/`, "")}`
  );
}

async function explained(check: () => Promise<string | undefined>): Promise<string | undefined> {
  try {
    return await check();
  } catch (error) {
    if (error instanceof MizanError) return error.message;
    throw error;
  }
}

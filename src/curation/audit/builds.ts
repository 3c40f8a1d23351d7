import { realpath } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { relative } from "node:path";
import pMap from "p-map";
import { MizanError } from "../../base/errors.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { type CodeSample, crateFolderOf } from "../../dataset/manifest.ts";
import type { Sample, SampleSource } from "../../dataset/sample.ts";
import { readWorkspace } from "../../dataset/workspace.ts";
import { type Batch, batchesOf } from "../../pipeline/batches.ts";
import { settled } from "../../pipeline/targets.ts";
import { isError } from "../../rust/cargo/messages.ts";
import { libraryOf } from "../../rust/cargo/metadata.ts";
import { readRustFiles } from "../../rust/cargo/package-files.ts";
import { type Machine, openMachine, type Workshop } from "../../rust/cargo/workshop.ts";
import { withPackage } from "../advisories/cargo.ts";
import type { AuditSubject } from "./audit.ts";
import type { AuditFinding } from "./finding.ts";

/** Why one sample does not build. Undefined if it does. */
type Check = Readonly<{ id: string; run(): Promise<string | undefined> }>;

/** Checks the library and the programs of each sample, with its default features. */
export async function buildFindings(
  { root, samples, readSource }: AuditSubject,
  work: WorkOptions,
): Promise<AuditFinding[]> {
  const machine = await openMachine(root ?? tmpdir(), availableParallelism(), work);
  const batches = root === undefined ? [] : await batchesIn(root, samples, machine);
  const checks: Check[] =
    root === undefined
      ? samples.map((sample) => ({
          id: sample.id,
          run: async () => checkUnpacked(sample, await readSource(sample.id), machine),
        }))
      : batches.flatMap((batch) => [...batch.samples.keys()].map((id) => ({ id, run: () => checkInBatch(batch, id) })));

  let done = 0;
  const findingsOf = async ({ id, run }: Check): Promise<AuditFinding[]> => {
    if (work.signal?.aborted) return [];
    const message = await run();
    work.reporter?.progress("Building", ++done, checks.length);
    return message === undefined ? [] : [{ rule: "does-not-build", severity: "error", samples: [id], message }];
  };
  try {
    return (await pMap(checks, findingsOf, { concurrency: machine.jobs, stopOnError: false })).flat();
  } catch (error) {
    throw error instanceof AggregateError ? error.errors[0] : error;
  } finally {
    await Promise.all(batches.map((batch) => batch.close()));
    work.signal?.throwIfAborted();
  }
}

async function batchesIn(root: string, samples: readonly Sample[], machine: Machine): Promise<Batch[]> {
  // Building looks at no label.
  const unlabelled = {
    is_vulnerability: false,
    cwe_type: [],
    vulnerable_functions: {},
    vulnerable_lines: {},
    deps: [],
  };
  const listed = samples.map(({ id }): CodeSample => ({ ...unlabelled, path_to_crate: id }));
  return batchesOf(await readWorkspace(await realpath(root)), listed, machine);
}

function checkUnpacked(sample: Sample, { crateFolder, files, support }: SampleSource, machine: Machine) {
  const entries = [...support, ...files.map((file) => ({ ...file, path: `${crateFolder}/${file.path}` }))];
  return withPackage(entries, async (root) => {
    const cause = await explained(async () => {
      const [batch] = await batchesIn(root, [sample], machine);
      return batch && checkInBatch(batch, sample.id);
    });
    return cause?.replaceAll(`${root}/`, "");
  });
}

function checkInBatch(batch: Batch, id: string): Promise<string | undefined> {
  return explained(() => batch.withWorkshop(id, (workshop) => firstError(workshop, crateFolderOf(id))));
}

async function firstError({ scratch, checker, plan }: Workshop, crateFolder: string): Promise<string | undefined> {
  const folder = scratch.pathOf(crateFolder);
  const member = scratch.members.find((candidate) => candidate.folder === folder);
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

import { seededRandom } from "../base/random.ts";
import { applyEdits } from "../text/apply-edits.ts";
import { crateOf } from "./crates.ts";

/** The texts by path after all the sites of a mutation that needs no compiler. Nothing is checked or dropped. */
export async function rewriteAll(mutation, sources, overrides = {}) {
  const crate = crateOf(sources, overrides);
  const context = { crate, random: seededRandom(42), compiler: undefined, isNew: () => false, skip() {} };
  const edits = [...(await mutation.sites(context))].flatMap((site) => site.edits);
  const rewritten = crate.files.map(({ path, text }) => {
    const own = edits.filter(({ file }) => file === path);
    return [path, applyEdits(text, own).text];
  });
  for (const file of crate.files) file.dispose();
  return Object.fromEntries(rewritten);
}

/** The same for a crate that is one `src/lib.rs`. */
export async function rewrite(mutation, text, overrides = {}) {
  return (await rewriteAll(mutation, text, overrides))["src/lib.rs"];
}

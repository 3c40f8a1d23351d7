import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../testing/folders.ts";
import { resolveStudy } from "./study.ts";
import { readStudyFile } from "./study-file.ts";

const fileOf = (text) => join(temporaryFolder({ "s.toml": text }), "s.toml");
const optionsOf = async (text) => (await readStudyFile(fileOf(text))).options;

const TWO_MODELS = `variants = ["vanilla", { name = "loops", mutations = ["for-to-while", "while-to-loop"] }]
[[models]]
model = "anthropic/a"
prices = { input = 3, output = 15 }
[[models]]
name = "lab"
model = "openai-compatible/b"
base-url = "http://127.0.0.1:1/v1"
prices = { input = 0, output = 0 }
`;

test.each([
  ['variant = "benign"', 'variants = ["benign"]'],
  ['variants = "vanilla, benign"', 'variants = ["vanilla", "benign"]'],
  ["seed = [1, 2]", "seeds = [1, 2]"],
  ['model = ["openai/a", "openai/b"]', '[[models]]\nmodel = "openai/a"\n[[models]]\nmodel = "openai/b"'],
  ['[[model]]\nmodel = "openai/a"\nBase_URL = "http://a"', '[[models]]\nmodel = "openai/a"\nbase-url = "http://a"'],
  ["only-vulnerable = true\nno_verify = true\ncostLimit = 5", "include-fixed = false\nverify = false\ncost-limit = 5"],
  ['out = "~/results"', `out = ${JSON.stringify(join(homedir(), "results"))}`],
])("%j is read as %j", async (typed, usual) => {
  expect(await optionsOf(typed)).toEqual(await optionsOf(usual));
});

test.each([
  ['varients = ["benign"]', 'Did you mean "variants"?'],
  ["seeds = [1", "line 1"],
  ['[[models]]\nmodel = "openai/x"\napi-key = "sk-secret"', "must hold no key"],
  ['[[models]]\nmodel = "openai/x"\ncost-limit = 5', "above the first [[models]]"],
  ['[models.mine]\nmodel = "openai/x"', "with the line [[models]]"],
  ['seeds = [1]\n[recorded]\nrustc = "1"\nplacement = "targeted"', "under [recorded]"],
  ['[[models]]\nname = "openai/x"', 'Write model = "openai/x"'],
  ["cost-limit = 5\ncost_limit = 50", "twice"],
  ['model = "openai/x"\ncutoff = 2025-03-31', "model-cutoff"],
  ['prices = "input=3,output=15"', "{ input = 3, output = 15 }"],
  ['sandbox = "podman"', "--sandbox"],
  ["version = 99", "newer rustmizan"],
  ["", "sets nothing"],
])("the study file %j is refused", async (text, cause) => {
  const path = fileOf(text);
  const { message } = await readStudyFile(path).catch((error) => error);
  expect(message).toContain(path);
  expect(message).toContain(cause);
  expect(message).not.toContain("sk-secret");
});

test("flags pick the file's models and variants by name, and the runs lie beside the file", async () => {
  const study = fileOf(TWO_MODELS);
  const { runs } = await resolveStudy({ study, models: ["lab"], variants: ["loops"] });
  expect(runs.map(({ folder, model }) => [folder, model.setup.spec.model])).toEqual([
    [join(dirname(study), "mizan-results/runs/lab/loops"), "openai-compatible/b"],
  ]);
  const { variants } = await resolveStudy({ study, ablate: ["loops"] });
  expect(variants.map(({ folderName }) => folderName)).toEqual(["loops", "vanilla", "for-to-while", "while-to-loop"]);
});

test("no model gets the prices or the server of another", async () => {
  const [study, prices] = [fileOf(TWO_MODELS), { input: 1, output: 1 }];
  await expect(resolveStudy({ study, prices })).rejects.toThrow("--prices would hold for models that differ");
  await expect(resolveStudy({ study, baseUrl: "http://127.0.0.1:2" })).rejects.toThrow("--base-url");
  expect((await resolveStudy({ study, prices, model: "lab" })).models[0].setup.spec.settings.prices).toEqual(prices);

  const single = fileOf(TWO_MODELS.split("[[models]]")[2]);
  const { models } = await resolveStudy({ study: single, models: ["anthropic/c", "openai-compatible/d"] });
  expect(models.map(({ name, setup: { spec } }) => [name, spec.connection.baseUrl, spec.settings.prices])).toEqual([
    ["anthropic_c", undefined, undefined],
    ["openai-compatible_d", "http://127.0.0.1:1/v1", undefined],
  ]);
});

test("a variant's name cannot stand for another one's seed", async () => {
  await expect(resolveStudy({ mutations: ["use-reorder"], variantName: "mine-seed-1" })).rejects.toThrow("cannot name");
});

import { expect, test } from "vitest";
import { mizan, mizanMut } from "../testing/cli.ts";
import { addEvaluationOptions, addSelectionOptions } from "./options/evaluation-options.ts";
import { addMutationOptions } from "./options/mutation-options.ts";
import { newProgram } from "./program.ts";

function parsed(line) {
  const program = newProgram("program", "").configureOutput({ writeErr() {} });
  const command = addMutationOptions(addSelectionOptions(addEvaluationOptions(program.command("a").command("b"))));
  program.parse(["a", "b", ...line.split(" ")], { from: "user" });
  return command.opts();
}

test.each([
  ["--model A --model B", /'--model <model>' takes one value/],
  ["--epochs=1 --limit 1 --epochs 2", /'--epochs <n>' takes one value/],
  ["-s 42 --seed 7", /'-s, --seed <n>' takes one value/],
  ["--placement targeted --placement blind", /takes one value/],
  ["--prices input=1 --prices output=2", /takes one value/],
  ["--prices input=1,output=2,INPUT=3", /each name once/],
  ["--modle A", /unknown option '--modle'/],
  ["--model A B", /too many arguments/],
])("%s is refused", (line, message) => {
  expect(() => parsed(line)).toThrow(message);
});

test.each([
  ["--sample-ids a --sample-ids b,c", { sampleIds: ["a", "b", "c"] }],
  ["--model A --model A", { model: "A" }],
  ["--seed 7", { seed: 7 }],
])("%s drops nothing, and is taken", (line, options) => {
  expect(parsed(line)).toMatchObject(options);
});

test("both programs end with 2 on a repeated option", async () => {
  const results = await Promise.all([
    mizan(["evaluate", "run", "a.parquet", "--model", "openai/a", "--model", "openai/b"]),
    mizanMut(["mutate", "-r", "a", "--root", "b"]),
  ]);
  for (const result of results)
    expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/one value/) });
});

import { copyFile, mkdtemp, readFile } from "node:fs/promises";
import { join } from "node:path";
import { WorkError } from "../src/base/errors.ts";
import { packagePath } from "../src/base/paths.ts";
import { formatTable } from "../src/base/terminal.ts";
import { checkout } from "../src/dataset/checkout/checkout.ts";
import { prepareDataset } from "../src/dataset/parquet/prepare-dataset.ts";
import { shellWord } from "../src/evaluate/agents/tools.ts";
import { readRun } from "../src/results/store/read-run.ts";
import { deltaOf, type Replies, startStreamingModel } from "./gateway/streaming-model.ts";
import { type Measurement, measure, medians } from "./measure.ts";

/** `wallSeconds` is the client's own reading, from its first request to the end of its last reply. */
type Talk = Measurement & Readonly<{ bytes: number }>;

const TURNS = 20;
const USUAL_REPLIES: Replies = { ms: 200, bursts: 10, events: 10, text: "word " };
const STREAM_MEGABYTES = [1, 25, 50, 100];

/** One program talks to one model: straight from the host, and from the sandbox through the gateway. */
export async function benchGateway(scratch: string, rounds: number): Promise<string> {
  const newFolder = () => mkdtemp(join(scratch, "gateway-"));
  const [output, tools] = [await newFolder(), await newFolder()];
  await checkout({ dataset: packagePath("starter"), output, vulnIds: ["vuln-0001"] });
  const pack = await prepareDataset({ checkout: output, output: join(output, "dataset.parquet") });
  const [node, client] = [join(tools, "node"), join(tools, "client.mjs")];
  await copyFile(process.execPath, node);
  await copyFile(packagePath("bench/gateway/client.mjs"), client);

  async function talk(replies: Replies, turns: number, isDirect = false): Promise<Talk> {
    const [model, out] = [await startStreamingModel(replies), await newFolder()];
    const command = [node, client, String(turns)];
    const [program = "", ...args] = isDirect
      ? command
      : [
          ...[process.execPath, packagePath("dist/cli/mizan.js"), "evaluate", "run", pack.file, "--limit", "1"],
          ...["--out", out, "--model", "anthropic/scripted", "--base-url", model.baseUrl],
          ...["--agent-command", command.map(shellWord).join(" "), "--mount", tools],
        ];
    const env = { ANTHROPIC_API_KEY: "sk-dummy-key-of-the-benchmark", MIZAN_GATEWAY_URL: model.baseUrl };
    const measured = await measure(program, args, { cwd: out, env }).finally(model.close);
    const text = isDirect
      ? await readFile(join(out, "results.json"), "utf8")
      : (await readRun(out)).attempts[0]?.answer;
    if (!text) throw new WorkError("The benchmark's program did not get all of its replies.");
    const { ms, bytes } = JSON.parse(text);
    return { ...measured, wallSeconds: ms / 1000, bytes };
  }

  const talks = await medians(rounds, ...[true, false].map((isDirect) => () => talk(USUAL_REPLIES, TURNS, isDirect)));
  const [direct = 0, relayed = 0] = talks.map(({ wallSeconds }) => wallSeconds);
  const overhead = formatTable(
    [`${TURNS} turns, ${USUAL_REPLIES.ms} ms a reply`, "Seconds", "Added"],
    [
      ["straight to the server", direct.toFixed(3), "-"],
      ["through the gateway", relayed.toFixed(3), `${((relayed / direct - 1) * 100).toFixed(1)}%`],
    ],
  );

  const rows: string[][] = [];
  for (const megabytes of STREAM_MEGABYTES) {
    const [events, text] = [100, "word ".repeat(40)];
    const bursts = Math.ceil((megabytes * 1e6) / (events * deltaOf(text).length));
    const { bytes, wallSeconds, peakMegabytes } = await talk({ ms: 0, bursts, events, text }, 1);
    rows.push([`${(bytes / 1e6).toFixed(0)} MB received`, wallSeconds.toFixed(1), peakMegabytes.toFixed(0)]);
  }
  return `${overhead}\n\n${formatTable(["One stream", "Seconds", "Peak MB of our process"], rows)}`;
}

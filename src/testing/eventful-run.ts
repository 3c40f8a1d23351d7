import { NO_USAGE } from "../results/store/usage.ts";
import { answerText, madeUpRun, pairsOfTwins, runs, says } from "./made-up-runs.ts";

export const USAGE = { ...NO_USAGE, inputTokens: 100, outputTokens: 10 };
/** Each of these stands somewhere in the eventful run, and names its user's machine or account. */
export const PRIVATE = /alice|gpu-7|10\.1\.2\.3|org-ACME|req_81f|proj_77|\.cache|\.rustup/;

const MOUNTS = `126 53 0:47 /newroot / ro,nosuid - tmpfs tmpfs rw,uid=1000
146 126 254:0 /home/alice/.rustup/toolchains/stable/lib /usr/local/cargo/lib ro,nosuid master:1 - ext4 /dev/mapper/gpu-7 rw
150 126 254:0 /home/alice/.cache/mizan/scratch/72/10/workspace /workspace rw,relatime - nfs4 10.1.2.3:/alice rw,addr=10.1.2.3
`;

/** Eight attempts: four submitted, two refused, a recitation and an error. Each cost a dollar. */
export function eventfulRun(info = {}) {
  const samples = pairsOfTwins(4);
  const servedModel = "/home/alice/models/q4.gguf";
  const cutReply = { ...says("", "Let me th"), usage: USAGE, finishReason: "length", servedModel, cut: true };
  const events = [
    { cutReplies: 1, messages: [{ role: "user", text: "Review the crate." }, cutReply] },
    { tryNumber: 2, messages: [...runs("cat /proc/self/mountinfo", MOUNTS), says("So /home/alice is the host's.")] },
    {},
    {},
    { stopReason: "refusal", answer: null, problem: "org-ACME was flagged" },
    { stopReason: "refusal", answer: null },
    { stopReason: "recitation", answer: null },
    { stopReason: "errored", answer: null, problem: "m at http://10.1.2.3/v1: HTTP 429: org-ACME, req_81f" },
  ];
  const respond = (sample) => ({
    answer: answerText(sample),
    usage: USAGE,
    costUsd: 1,
    messages: [says("Done.")],
    ...events[samples.indexOf(sample)],
  });
  return madeUpRun(samples, respond, {
    dataset: { variant: "benign", mutations: ["benign-comments"], unmutated: [samples[2].id] },
    unbuildableSamples: [samples[3].id],
    environment: { rustc: "1.99", server: "http://10.1.2.3/v1", worker: "gpu-7", servedModel: `${servedModel} | q8` },
    settings: {
      temperature: 0,
      maxOutputTokens: 500,
      reasoningEffort: "low",
      agentFile: "/home/alice/agent.ts",
      providerOptions: { user: "alice", metadata: { project: "proj_77" }, thinking: { budgetTokens: 9 } },
    },
    ...info,
  });
}

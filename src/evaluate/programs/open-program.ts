import { randomBytes } from "node:crypto";
import { realpathSync } from "node:fs";
import type { Socket } from "node:net";
import { join, posix } from "node:path";
import { InputError } from "../../base/errors.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { HOME } from "../../sandbox/backends/backend.ts";
import { BRIDGE_PORT, OPEN_BRIDGE } from "../../sandbox/bridge/bridge.ts";
import { isListed } from "../../sandbox/cached-folder.ts";
import type { ShownPath } from "../../sandbox/shown-folders.ts";
import type { Program, ProgramTry } from "../agents/program.ts";
import { shellWord } from "../agents/tools.ts";
import { Admission } from "../gateway/admission.ts";
import { Gateway } from "../gateway/gateway.ts";
import { Traffic } from "../gateway/traffic.ts";
import type { Model } from "../models/model.ts";
import type { Spec } from "../settings.ts";
import { type CodingAgent, type Launch, NODE, PACKAGES } from "./coding-agent.ts";
import { CODING_AGENTS } from "./coding-agents.ts";
import { install } from "./install.ts";
import { shownFolder } from "./mounts.ts";
import { runToEnd } from "./run-to-end.ts";

const PROMPT_FILE = ".mizan/prompt.txt";
const ORIGIN = `http://127.0.0.1:${BRIDGE_PORT}`;

/** The coding agent or the command that `spec` names, ready to run on this machine. */
export async function openProgram(spec: Spec, model: Model | undefined, work: WorkOptions): Promise<Program> {
  const { name, version, command, mounts = [] } = spec.agent;
  const agent = command === undefined ? CODING_AGENTS.get(name) : undefined;
  if (command === undefined && agent === undefined) throw new InputError(`Unknown agent "${name}". Upgrade mizan.`);
  if (model !== undefined && process.platform !== "linux") {
    throw new InputError(`${name} reaches its model through a socket, which only Linux can share with a sandbox.`);
  }
  const folders = mounts.map(shownFolder);
  const installed = agent && (await installation(agent, version ?? agent.version, work));
  const admission = spec.model === undefined ? undefined : new Admission(spec.model);
  // Once a program has ended over a reply that broke off, it gets only whole replies.
  let isLive = !agent?.needsWholeReplies;

  function begin(): ProgramTry {
    const key = `mizan-${randomBytes(24).toString("hex")}`;
    const setting = { model: admission?.modelName ?? "", origin: ORIGIN, key, effort: spec.settings.reasoningEffort };
    const launch: Launch = agent?.launch(setting) ?? {
      command: `exec bash -c ${shellWord(command ?? "")}`,
      env: admission ? { MIZAN_GATEWAY_URL: ORIGIN + admission.basePath, MIZAN_GATEWAY_KEY: key } : {},
    };
    const variables = Object.entries({ ...launch.env, MIZAN_PROMPT_FILE: posix.join(HOME, PROMPT_FILE) });
    const script = [
      `export ${variables.map(([variable, value]) => `${variable}=${shellWord(value)}`).join(" ")}`,
      ...(admission ? [OPEN_BRIDGE] : []),
      launch.command,
    ].join(" && ");
    let gateway: Gateway | undefined;
    return {
      additions: async () => ({
        home: [{ path: PROMPT_FILE, content: spec.prompt }, ...(launch.home ?? [])],
        shown: (await installed?.()) ?? folders,
        onConnection: admission && ((socket: Socket) => (gateway ? gateway.accept(socket) : socket.destroy())),
      }),
      async run({ session, sandbox }) {
        const redact = (text: string, printedBy?: string): string =>
          mounts.reduce((hidden, mount) => hidden.replaceAll(mount, "[mount]"), sandbox.redact(text, printedBy));
        const traffic = model && new Traffic({ session, model, isLive, redact, purposeOf: agent?.purposeOf });
        gateway = model && admission && traffic && new Gateway({ admission, key, session, model, traffic });
        await runToEnd({ name, isCommand: agent === undefined, script, redact, session, sandbox, traffic, gateway });
        isLive &&= !traffic?.hasBrokenOff;
      },
    };
  }
  return { begin };
}

/** Installs the agent, and gives a function that says what to mount, having installed it again if the cache has lost it. */
async function installation(agent: CodingAgent, version: string, work: WorkOptions) {
  const folder = await install(agent, version, work);
  let mending: Promise<unknown> | undefined;
  return async (): Promise<ShownPath[]> => {
    if (!isListed(folder)) mending ??= install(agent, version, work).finally(() => (mending = undefined));
    await mending;
    return [
      { source: join(folder, "node_modules"), target: PACKAGES },
      { source: realpathSync(process.execPath), target: NODE },
    ];
  };
}

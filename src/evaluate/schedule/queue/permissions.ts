import { resolve } from "node:path";
import { InputError } from "../../../base/errors.ts";
import type { Agent } from "../../agents/agent.ts";
import { builtInAgent, loadAgentFile } from "../../agents/load-agent.ts";
import { cleanBaseUrl, keyFor, usualUrl } from "../../models/access.ts";
import { findProvider } from "../../models/providers.ts";
import type { Spec } from "../../settings.ts";

/** What a worker's operator lets a run do beyond the defaults. */
export interface Allowances {
  /** Servers that may be sent this worker's key, besides the provider's own. */
  readonly allowBaseUrls?: readonly string[];
  /** Agent files that a run may ask for. Code is never taken from the queue. */
  readonly allowAgents?: readonly string[];
  /** Folders of this machine that a run's command may be shown. */
  readonly allowMounts?: readonly string[];
}

/** Gives a function that finds a run's scaffold, or refuses the run. A program has none, and runs in the sandbox. */
export async function loadPermissions({
  allowBaseUrls = [],
  allowAgents = [],
  allowMounts = [],
}: Allowances): Promise<(spec: Spec) => Agent | undefined> {
  const servers = allowBaseUrls.map(cleanBaseUrl);
  const agents = await Promise.all(allowAgents.map(loadAgentFile));
  return ({ model, connection, agent: { name, digest, version, command, mounts = [] } }) => {
    if (model !== undefined && connection.baseUrl !== undefined)
      checkServer(model, cleanBaseUrl(connection.baseUrl), servers);
    const unlisted = mounts.find((mount) => !allowMounts.some((allowed) => resolve(allowed) === mount));
    if (unlisted !== undefined)
      throw new InputError(`It may not show ${unlisted}. Start it with --allow-mount ${unlisted}`);
    if ((version ?? command) !== undefined) return undefined;
    const agent = digest === undefined ? builtInAgent(name) : agents.find((allowed) => allowed.digest === digest);
    if (agent !== undefined) return agent.run;
    throw new InputError(
      `It has no copy of the agent "${name}" with the same content. Start it with --allow-agent FILE.`,
    );
  };
}

function checkServer(model: string, url: string, allowed: readonly string[]): void {
  const { provider } = findProvider(model);
  if (allowed.includes(url) || url === usualUrl(provider)) return;
  // With no key at stake and no list to keep to, a run may name its own server.
  if (keyFor(provider) === undefined && allowed.length === 0) return;
  throw new InputError(`It may not send requests or its key to ${url}. Start it with --allow-base-url ${url}`);
}

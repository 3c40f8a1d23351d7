import { once } from "node:events";
import { chownSync, closeSync, openSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import type { Account, Mount } from "../backends/backend.ts";
import { writeTree } from "../write-tree.ts";

/** The one way out of a sandbox without a network: a loopback port inside, whose connections arrive in our process. */
export interface BridgePlan {
  /** The folder that `buildForwarder` gave. */
  readonly forwarder: string;
  onConnection(connection: Socket): void;
}

export interface Bridge {
  readonly mounts: readonly Mount[];
  /** Also cuts the open connections. */
  close(): void;
}

/** Below the ports that the kernel hands out, and none that a crate's tests are likely to want. */
export const BRIDGE_PORT = 18_917;

const [SOCKET_FOLDER, SOCKET, FORWARDER_FOLDER] = ["/opt/bridge/socket", "host.sock", "/opt/bridge/bin"];
const MOST_CONNECTIONS = 64;

/** Bash that opens the port for the rest of one command. */
export const OPEN_BRIDGE = `${FORWARDER_FOLDER}/forward ${SOCKET_FOLDER}/${SOCKET} ${BRIDGE_PORT}`;

/** Listens on a unix socket in the new `folder`. */
export async function openBridge(folder: string, plan: BridgePlan, owner: Account | undefined): Promise<Bridge> {
  writeTree(folder, []);
  const connections = new Set<Socket>();
  const server = createServer((connection) => {
    connections.add(connection);
    connection.on("close", () => connections.delete(connection));
    plan.onConnection(connection);
  });
  server.maxConnections = MOST_CONNECTIONS;
  // The address of a socket holds about 100 bytes, which the path of a cache may well pass.
  const handle = openSync(folder, "r");
  const close = (): void => {
    server.close();
    for (const connection of connections) connection.destroy();
    closeSync(handle);
  };
  try {
    await once(server.listen(`/proc/self/fd/${handle}/${SOCKET}`), "listening");
    if (owner !== undefined) chownSync(join(folder, SOCKET), owner.uid, owner.gid);
  } catch (error) {
    close();
    throw error;
  }
  const mounts = [
    { source: folder, target: SOCKET_FOLDER, writable: false },
    { source: plan.forwarder, target: FORWARDER_FOLDER, writable: false },
  ];
  return { mounts, close };
}

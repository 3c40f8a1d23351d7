import { shellWord } from "../evaluate/agents/tools.ts";

/**
 * Bash for an `--agent-command`. `ask "METHOD TARGET" BODY [KEY] [HEADER]` sends one request to the gateway, letter for
 * letter, and prints the response.
 */
export const ASK = `ask() {
  local LC_ALL=C port=\${MIZAN_GATEWAY_URL##*:}
  exec 3<> "/dev/tcp/127.0.0.1/\${port%%/*}"
  printf '%s HTTP/1.0\\r\\nx-api-key: %s\\r\\n%s\\r\\ncontent-length: %s\\r\\n\\r\\n%s' \\
    "$1" "\${3:-$MIZAN_GATEWAY_KEY}" "\${4:-accept: */*}" "\${#2}" "$2" >&3
  cat <&3; echo
}`;

/** A call of `ask`. A body that is no string is sent as JSON. */
export function asking(target: string, body: unknown, ...rest: string[]): string {
  return ["ask", ...[target, typeof body === "string" ? body : JSON.stringify(body), ...rest].map(shellWord)].join(" ");
}

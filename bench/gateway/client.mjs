// Usage: client.mjs TURNS. Talks to a model as a coding agent does, and writes what that took to results.json.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { request } from "node:http";

const { MIZAN_GATEWAY_URL: url, MIZAN_GATEWAY_KEY: key = "" } = process.env;
const system = "Read the code before you judge it.\n".repeat(1500);
const messages = [{ role: "user", content: "Audit the crate." }];
let bytes = 0;

const start = performance.now();
for (let turn = 0; turn < Number(process.argv[2]); turn++) {
  const body = JSON.stringify({ model: "scripted", max_tokens: 4096, stream: true, system, messages });
  const sent = request(`${url}/messages`, { method: "POST", headers: { "x-api-key": key } }).end(body);
  const [response] = await once(sent, "response");
  let end = "";
  for await (const chunk of response) {
    bytes += chunk.length;
    end = (end + chunk).slice(-100);
  }
  if (!end.includes("message_stop")) throw new Error(`The reply is not whole: ${end}`);
  const id = `call_${turn}`;
  const content = `    let item_${turn} = items.get(index);\n`.repeat(100);
  messages.push(
    { role: "assistant", content: [{ type: "tool_use", id, name: "bash", input: {} }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] },
  );
}
writeFileSync("results.json", JSON.stringify({ ms: performance.now() - start, bytes }));

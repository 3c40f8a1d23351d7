import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mizan } from "../testing/cli.ts";
import { temporaryFolder } from "../testing/folders.ts";

async function checkoutWith(config) {
  const home = temporaryFolder({ ".config/mizan/config.json": config });
  return { home, ...(await mizan(["checkout", "-v", "vuln-0001"], { cwd: home, env: { HOME: home } })) };
}

test("a config saved as UTF-16 with CRLF sets the log file", async () => {
  const config = Buffer.from('\ufeff{\r\n"log_level": "DEBUG", "log_file": "~/logs/a.log"\r\n}\r\n', "utf16le");
  const { home, exitCode, stderr } = await checkoutWith(config);
  expect(exitCode).toBe(0);
  expect(stderr).not.toBe("");
  expect(readFileSync(join(home, "logs/a.log"), "utf8")).toContain(stderr.split("\n")[0]);
});

test("log_level silences progress", async () => {
  expect(await checkoutWith('{"log_level": "error"}')).toMatchObject({ exitCode: 0, stderr: "" });
});

test("an unknown log_level is refused, naming the file", async () => {
  const { exitCode, stderr } = await checkoutWith('{"log_level": "loud"}');
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(/config\.json has the wrong shape\. log_level/);
});

import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { temporaryFolder } from "../testing/folders.ts";
import { readUserJson, readUserText } from "./user-files.ts";

const TEXT = '{"name": "größe 🦀"}\r\n';
const utf16 = (text) => Buffer.from(text, "utf16le");
const saved = (content) => join(temporaryFolder({ "a.json": content }), "a.json");

test.each([
  ["UTF-8", TEXT],
  ["UTF-8 with a BOM", `\ufeff${TEXT}`],
  ["UTF-16LE with a BOM", utf16(`\ufeff${TEXT}`)],
  ["UTF-16BE with a BOM", utf16(`\ufeff${TEXT}`).swap16()],
])("%s reads as the same text", async (_, content) => {
  expect(await readUserText(saved(content))).toBe(TEXT);
});

test.each([
  ["UTF-16LE without a BOM", utf16(TEXT)],
  ["UTF-16BE without a BOM", utf16(TEXT).swap16()],
  ["ASCII in UTF-16 without a BOM", utf16("{}")],
  ["UTF-32", Buffer.from([0xff, 0xfe, 0, 0, 0x41, 0, 0, 0])],
  ["a zip file", Buffer.from("PK\x03\x04\x14\0")],
])("%s is refused, and not misread", async (_, content) => {
  await expect(readUserText(saved(content))).rejects.toThrow(/a\.json is not UTF-8 or UTF-16 text/);
});

test("each refusal names the file and the cause", async () => {
  const schema = z.object({ name: z.string() });
  await expect(readUserText(saved(Buffer.from("größe", "latin1")))).rejects.toThrow(/a\.json is not UTF-8/);
  await expect(readUserText(saved("12345"), 4)).rejects.toThrow(/a\.json: it has 5 bytes, and the limit is 4/);
  await expect(readUserText(temporaryFolder())).rejects.toThrow(/it is a folder/);
  await expect(readUserJson(saved("{"), schema)).rejects.toThrow(/a\.json is not valid JSON/);
  await expect(readUserJson(saved('{"name": 1}'), schema)).rejects.toThrow(/a\.json has the wrong shape\. name:/);
});

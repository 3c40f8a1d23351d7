import { homedir } from "node:os";
import { join } from "node:path";

export const LOG_LEVELS = ["debug", "info", "warning", "error", "critical"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];
export type Config = Readonly<{ logLevel: LogLevel; logFile?: string }>;

export async function readConfig(): Promise<Config> {
  const path = join(homedir(), ".config", "mizan", "config.json");
  const { exists } = await import("../base/files.ts");
  if (!(await exists(path))) return { logLevel: "info" };
  const [{ z }, { readUserJson }] = await Promise.all([import("zod"), import("../base/user-files.ts")]);
  const level = z
    .string()
    .transform((name) =>
      name
        .trim()
        .toLowerCase()
        .replace(/^warn$/, "warning"),
    )
    .pipe(z.enum(LOG_LEVELS));
  const config = await readUserJson(path, z.object({ log_level: level.nullish(), log_file: z.string().nullish() }));
  const logFile = config.log_file?.replace(/^~(?=\/)/, homedir());
  return { logLevel: config.log_level ?? "info", logFile: logFile || undefined };
}

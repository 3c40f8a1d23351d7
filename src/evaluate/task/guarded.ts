import type { CommandResult, Sandbox } from "../../sandbox/sandbox.ts";

export interface GuardedSandbox extends Sandbox {
  /** Does work that the sandbox depends on. If that fails, the sandbox is broken for good. */
  guard<T>(work: () => Promise<T>): Promise<T>;
}

/** Looking at every file of the dependencies is slow, so `checkDependencies` waits for a command that may miss one. */
export function guarded(sandbox: Sandbox, checkDependencies: () => void): GuardedSandbox {
  let fault: unknown;
  const guard: GuardedSandbox["guard"] = async (work) => {
    if (fault !== undefined) throw fault;
    try {
      return await work();
    } catch (error) {
      fault = error;
      throw error;
    }
  };
  return {
    guard,
    async run(command, options) {
      if (fault !== undefined) throw fault;
      const result = await sandbox.run(command, options);
      if (mayMissDependency(command, result)) await guard(async () => checkDependencies());
      return result;
    },
    readFile: (name) => sandbox.readFile(name),
    checkHealth: () => guard(() => sandbox.checkHealth()),
    close: () => sandbox.close(),
  };
}

function mayMissDependency(command: string, { exitCode, output }: CommandResult): boolean {
  const hasFailed = exitCode !== 0 || /^error|: error|No such file/m.test(output);
  return hasFailed && /\bcargo\b|\/deps\b|could not compile/.test(`${command}\n${output}`);
}

import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{src,test,examples}/**/*.test.ts"],
    // Tests run real compilers, sandboxes and browsers; the limit only catches a hang.
    testTimeout: 600_000,
    hookTimeout: 600_000,
    // The default keeps a core for the runner, which only waits.
    maxWorkers: "100%",
  },
});

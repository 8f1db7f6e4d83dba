import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/fixtures/**"],
    setupFiles: ["test/support/isolate.ts"],
    // The default leaves a core idle, and these tests spend much of their time waiting for processes.
    maxWorkers: "100%",
    // Tests start real processes; the limits only catch hangs.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});

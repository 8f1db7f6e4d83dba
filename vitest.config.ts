import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/fixtures/**"],
    setupFiles: ["test/support/isolate.ts"],
    // Tests start real processes; the limits only catch hangs.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});

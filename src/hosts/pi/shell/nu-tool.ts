import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { lazy } from "../../../base/lazy.ts";
import { programsOnPath } from "../../../base/system.ts";
import type { Settings } from "../../../settings/load.ts";

/** The deprecated `nu` tool, or nothing where Nushell is not on PATH. */
export function createNuTool(getSettings: () => Settings): ToolDefinition | undefined {
  const [program] = programsOnPath(process.platform === "win32" ? "nu.exe" : "nu");
  if (!program) return undefined;
  const loadRunner = lazy(() => import("../../../shell/nushell.ts"));
  return {
    name: "nu",
    label: "nu",
    description: "Run a Nushell script, for pipelines over structured data (JSON, CSV, TOML). Deprecated: prefer bash.",
    promptSnippet: "Run a Nushell script",
    exposure: "deferred",
    executionMode: "sequential",
    parameters: {
      type: "object",
      properties: {
        command: { type: "string", description: "Nushell script" },
        timeout: { type: "number", description: "Seconds (default 30)" },
      },
      required: ["command"],
    },
    async execute(_id, input, signal, _onUpdate, { cwd }) {
      const { runNushell } = await loadRunner();
      const limits = getSettings().bashContextGuard;
      const { text, isError, exitCode, guard } = await runNushell(input, { program, cwd, signal, limits });
      return { content: [{ type: "text", text }], details: { exitCode, bashContextGuard: guard }, isError };
    },
  };
}

import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { lazy } from "../base/lazy.ts";
import type { Settings } from "../settings/load.ts";

function isProgram(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** A relative entry of PATH is skipped, since it would let a project supply the program. */
function findNushell(): string | undefined {
  const name = process.platform === "win32" ? "nu.exe" : "nu";
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, name)).find(isProgram);
}

/** The deprecated `nu` tool, or nothing where Nushell is not on PATH. */
export function createNuTool(getSettings: () => Settings): ToolDefinition | undefined {
  const program = findNushell();
  if (!program) return undefined;
  const loadRunner = lazy(() => import("../shell/nushell.ts"));
  return {
    name: "nu",
    label: "nu",
    description: "Run a Nushell script, for pipelines over structured data (JSON, CSV, TOML). Deprecated: prefer bash.",
    promptSnippet: "Run a Nushell script",
    exposure: "deferred",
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

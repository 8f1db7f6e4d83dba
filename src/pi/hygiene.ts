// What a result is about, for extensions that manage the context. Sessions store this: add fields, never change them.
import { isRecord } from "../base/guards.ts";
import type { SuccessValue } from "../tools/values.ts";
import type { Workspace } from "../tools/workspace.ts";

export type Resource =
  | { kind: "file"; key: string; path: string }
  | { kind: "symbol"; key: string; path: string; name: string; symbolKind: string }
  | { kind: "command"; key: string; command: string };

export interface ContextHygiene {
  schemaVersion: 1;
  tool: string;
  classification: "read-context" | "search-context" | "command-output" | "mutation";
  resources: Resource[];
  /** A call that gives this result afresh, where repeating it is harmless. */
  rehydrate?: { tool: string; input: Record<string, unknown> };
}

function pathsOf(value: SuccessValue, input: Record<string, unknown>, workspace: Workspace): string[] {
  switch (value.tool) {
    case "grep":
      return [...value.records, ...(value.counts ?? [])].map(({ path }) => path);
    case "ast_search":
      return value.files.map(({ path }) => path);
    case "find":
      return [workspace.resolve(String(input.path || ".")).absolute];
    case "edit":
      return value.noop ? [] : [value.path];
    default:
      return [value.path];
  }
}

/** Keys use real paths, so that a change through one name makes a read through another stale. */
function realPath(path: string, workspace: Workspace): string {
  try {
    return workspace.locate(path).real;
  } catch {
    return path;
  }
}

export function hygieneOfTool(value: SuccessValue, given: unknown, workspace: Workspace): ContextHygiene {
  const { tool } = value;
  const input = isRecord(given) ? given : {};
  const resources = [...new Set(pathsOf(value, input, workspace))].map(
    (path): Resource => ({ kind: "file", key: `file:${realPath(path, workspace)}`, path }),
  );
  if (tool === "edit" || tool === "write") return { schemaVersion: 1, tool, classification: "mutation", resources };
  if (tool === "read" && value.symbol) {
    const { name, kind, parentName } = value.symbol;
    const key = `symbol:${realPath(value.path, workspace)}:${parentName ? `${parentName}.` : ""}${name}`;
    resources.push({ kind: "symbol", key, path: value.path, name, symbolKind: kind });
  }
  const classification = tool === "read" ? "read-context" : "search-context";
  return { schemaVersion: 1, tool, classification, resources, rehydrate: { tool, input } };
}

export function hygieneOfCommand(tool: string, command: string): ContextHygiene {
  const resources: Resource[] = [{ kind: "command", key: `command:${tool}:${command.trim()}`, command }];
  return { schemaVersion: 1, tool, classification: "command-output", resources };
}

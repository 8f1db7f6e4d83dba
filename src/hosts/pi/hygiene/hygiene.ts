// What a result is about, for extensions that manage the context. Sessions store this: add fields, never change them.
import { isRecord } from "../../../base/guards.ts";
import type { FilePath } from "../../../text/paths.ts";
import { TOOLS, type ValueOf } from "../../../tools/index.ts";
import type { Files } from "../../../workspace/files.ts";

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

export function hygieneIn(details: unknown): ContextHygiene | undefined {
  const isHygiene = (value: unknown): value is ContextHygiene =>
    isRecord(value) && value.schemaVersion === 1 && Array.isArray(value.resources) && value.resources.every(isRecord);
  return isRecord(details) && isHygiene(details.contextHygiene) ? details.contextHygiene : undefined;
}

function pathsOf(value: ValueOf, input: Record<string, unknown>, files: Files): string[] {
  // No change makes a commit's text stale, and it stands in for no read of the file.
  if ("rev" in value) return [];
  if ("records" in value) return [...value.records, ...(value.counts ?? [])].map(({ path }) => path);
  if ("path" in value) return [value.path, ...("also" in value ? (value.also ?? []) : []).map(({ path }) => path)];
  return "files" in value ? value.files.map(({ path }) => path) : [files.resolve(String(input.path || ".")).absolute];
}

/** Keys use real paths, so that a change through one name makes a read through another stale. */
function realPath(path: string, files: Files): string {
  try {
    return files.locate(path).real;
  } catch {
    return path;
  }
}

export function hygieneOfChange({ real, absolute }: FilePath): ContextHygiene {
  return {
    schemaVersion: 1,
    tool: "edit",
    classification: "mutation",
    resources: [{ kind: "file", key: `file:${real}`, path: absolute }],
  };
}

export function hygieneOfTool(
  value: ValueOf,
  given: unknown,
  changes: { path: FilePath }[],
  files: Files,
): ContextHygiene {
  const { tool } = value;
  const input = isRecord(given) ? given : {};
  const ends = tool === "edit" ? [value.entry?.from, value.entry?.to].filter((path) => path !== undefined) : [];
  const paths = tool === "edit" ? [...changes.map(({ path }) => path.absolute), ...ends] : pathsOf(value, input, files);
  const resources = [...new Set(paths)].map(
    (path): Resource => ({ kind: "file", key: `file:${realPath(path, files)}`, path }),
  );
  if (TOOLS[tool].effect === "changes") return { schemaVersion: 1, tool, classification: "mutation", resources };
  if (tool === "read" && value.symbol && !value.rev) {
    const { name, kind, parentName } = value.symbol;
    const key = `symbol:${realPath(value.path, files)}:${parentName ? `${parentName}.` : ""}${name}`;
    resources.push({ kind: "symbol", key, path: value.path, name, symbolKind: kind });
  }
  const classification = tool === "read" ? "read-context" : "search-context";
  return { schemaVersion: 1, tool, classification, resources, rehydrate: { tool, input } };
}

export function hygieneOfCommand(tool: string, command: string): ContextHygiene {
  const resources: Resource[] = [{ kind: "command", key: `command:${tool}:${command.trim()}`, command }];
  return { schemaVersion: 1, tool, classification: "command-output", resources };
}

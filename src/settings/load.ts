import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isRecord } from "../base/guards.ts";
import { nearestNames } from "../base/nearest.ts";
import { cacheFolder, expandHome, piAgentFolder } from "../base/system.ts";
import { errnoOf, messageOf } from "../base/tool-error.ts";
import { decodeJson } from "../text/decode-json.ts";
import { encodingNamed } from "../text/encoding.ts";
import { escapeLine } from "../text/escape.ts";
import { compileGlob } from "../text/glob.ts";
import { SETTINGS, type Setting, type Settings, TOOL_NAMES } from "./table.ts";

export type { Settings };

export interface LoadedSettings {
  settings: Settings;
  /** Every setting in force. `source` is a variable's name, a file's path or `default`. */
  sources: { key: string; value: unknown; source: string }[];
  warnings: string[];
}

type Environment = Record<string, string | undefined>;
export interface SettingsOptions {
  cwd: string;
  agentDir?: string;
  env?: Environment;
  /** What Pi calls its folder in a project. */
  projectFolder?: string;
  /** An untrusted project's settings are not read. */
  isTrusted?: boolean;
}

/** With no `value`, the next source applies. */
type Parsed = { value?: unknown; problem?: string };

const SETTINGS_FILE = join("hashline-readmap", "settings.json");
const MAX_FILE_BYTES = 64 * 1024;
const MAX_UNKNOWN_KEYS = 10;
/** A project may be a stranger's, and Pi does not ask about one that has only our file. */
const NOT_FOR_PROJECTS: Parsed = {
  problem: "ignored, since a project cannot choose where files are written. Set it in your own settings",
};
const KEYS: string[] = SETTINGS.map(({ key }) => key);
const GROUPS = KEYS.filter((key) => key.includes(".")).map((key) => key.slice(0, key.indexOf(".")));

function quote(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  return isRecord(value) ? "an object" : JSON.stringify(value).slice(0, 60);
}

function suggestion(name: string, candidates: string[]): string {
  const [nearest] = nearestNames(name, candidates);
  return nearest ? ` (did you mean ${nearest}?)` : "";
}

function parseEncodings(given: Record<string, unknown>): Parsed {
  const problems: string[] = [];
  const entries = Object.entries(given).flatMap(([glob, label]) => {
    try {
      compileGlob(glob);
      const name = typeof label === "string" ? encodingNamed(label) : undefined;
      if (name) return [[glob, name]];
      problems.push(`${quote(label)} for ${quote(glob)}, which is unknown, or cannot be edited line by line`);
    } catch (error) {
      problems.push(`${quote(glob)}: ${messageOf(error)}`);
    }
    return [];
  });
  if (problems.length === 0) return { value: Object.fromEntries(entries) };
  const problem = `ignored ${problems.slice(0, MAX_UNKNOWN_KEYS).join("; ")}`;
  return { value: entries.length > 0 ? Object.fromEntries(entries) : undefined, problem };
}

function parseValue(setting: Setting, value: unknown, base: string): Parsed {
  const expected = (what: string) => ({ problem: `ignored ${quote(value)}, expected ${what}` });
  switch (setting.kind) {
    case "budget":
      if (typeof value !== "number" || !(value >= 1) || Math.floor(value) !== value) {
        return expected("a positive whole number in plain digits");
      }
      return { value: Math.min(value, setting.most ?? setting.default) };
    case "switch":
      return typeof value === "boolean" ? { value } : expected("true or false");
    case "folder":
      if (typeof value !== "string" || !value.trim() || value.includes("\0")) return expected("a folder's path");
      return { value: resolve(base, expandHome(value)) };
    case "choice": {
      const chosen = setting.choices.find((choice) => typeof value === "string" && choice === value.toLowerCase());
      return chosen ? { value: chosen } : expected(setting.choices.join(" or "));
    }
    case "encodings":
      return isRecord(value) ? parseEncodings(value) : expected('an encoding for each glob, as in {"*.pas": "cp1250"}');
    case "tools": {
      if (!Array.isArray(value)) return expected("a list of tool names");
      const unknown = value.filter((name) => !TOOL_NAMES.includes(name)).slice(0, MAX_UNKNOWN_KEYS);
      const known = TOOL_NAMES.filter((name) => value.includes(name));
      if (unknown.length === 0) return { value: known };
      const names = unknown.map((name) => quote(name) + (typeof name === "string" ? suggestion(name, TOOL_NAMES) : ""));
      return { value: known.length > 0 ? known : undefined, problem: `ignored unknown tool ${names.join(", ")}` };
    }
  }
}

function parseVariable(setting: Setting, raw: string, cwd: string): Parsed {
  const text = raw.trim();
  if (!text) return {};
  if (setting.kind === "switch") {
    if (raw === setting.flippedBy) return { value: !setting.default };
    const problem = `only exactly ${setting.flippedBy} changes the default, so ${quote(raw)} leaves it`;
    return { value: setting.default, problem: /^[01]$/.test(raw) ? undefined : problem };
  }
  if (setting.kind === "encodings") {
    // A glob may hold commas, but no equals sign.
    const pairs = text.split(/(?<==[^=,]*),/).flatMap((pair) => (pair.trim() ? [pair.trim().split(/\s*=\s*/)] : []));
    if (pairs.every(({ length }) => length === 2)) return parseEncodings(Object.fromEntries(pairs));
    return { problem: `ignored ${quote(text)}, expected pairs such as *.pas=cp1250,*.txt=sjis` };
  }
  if (setting.kind === "tools") return parseValue(setting, text.split(/[\s,]+/).filter(Boolean), cwd);
  return parseValue(setting, setting.kind === "budget" && /^\d+$/.test(text) ? Number(text) : text, cwd);
}

/** Leaves `1e3` and `10.0` as text, so that a file is as strict about numbers as the environment. */
function keepOddNumbers(_key: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === "number" && /[.e]/i.test(context?.source ?? "") ? context?.source : value;
}

function readObject(path: string): Record<string, unknown> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return {};
  if (!stats.isFile()) throw new Error("it is not a regular file");
  if (stats.size > MAX_FILE_BYTES) throw new Error(`it is larger than ${MAX_FILE_BYTES} bytes`);
  const json: unknown = JSON.parse(decodeJson(readFileSync(path)).trim() || "{}", keepOddNumbers);
  if (!isRecord(json)) throw new Error("it must hold a JSON object");
  return json;
}

/** A file's fields by dotted key. */
function readFields(path: string, warn: (message: string) => void): Map<string, unknown> {
  const fields = new Map<string, unknown>();
  try {
    for (const [name, value] of Object.entries(readObject(path))) {
      if (isRecord(value) && GROUPS.includes(name)) {
        for (const [field, inner] of Object.entries(value)) fields.set(`${name}.${field}`, inner);
      } else if (GROUPS.includes(name)) warn(`${path}: ${name}: ignored ${quote(value)}, expected an object`);
      else if (name !== "$schema") fields.set(name, value);
    }
  } catch (error) {
    const cause = `${error instanceof SyntaxError ? "invalid JSON: " : ""}${messageOf(error)}`;
    if (errnoOf(error) !== "ENOTDIR") warn(`${path}: ignored the file: ${cause}`);
  }
  for (const key of [...fields.keys()].filter((name) => !KEYS.includes(name)).slice(0, MAX_UNKNOWN_KEYS)) {
    const candidates = key.includes(".") ? KEYS : [...GROUPS, ...KEYS];
    warn(`${path}: ${key.slice(0, 60)}: ignored unknown setting${suggestion(key, candidates)}`);
  }
  return fields;
}

function defaultOf(setting: Setting, env: Environment): unknown {
  if (setting.kind !== "folder") return structuredClone(setting.default);
  return join(cacheFolder(env), basename(setting.default));
}

/** Environment beats project, which beats global, field by field. Never throws: problems become warnings. */
export function loadSettings(options: SettingsOptions): LoadedSettings {
  const { cwd, env = process.env, projectFolder = ".pi", isTrusted = true } = options;
  const agentDir = options.agentDir ?? piAgentFolder(env);
  const warnings: string[] = [];
  const warn = (message: string) => warnings.push(escapeLine(message));
  const globalPath = join(agentDir, SETTINGS_FILE);
  const projectPath = resolve(cwd, projectFolder, SETTINGS_FILE);
  if (!isTrusted && projectPath !== globalPath && existsSync(projectPath))
    warn(`${projectPath}: not read, since the project is not trusted`);
  const files = [...new Set(isTrusted ? [projectPath, globalPath] : [globalPath])].map((path) => ({
    path,
    fields: readFields(path, warn),
  }));

  const sources = SETTINGS.map((setting) => {
    const { key, variable } = setting;
    const offers = [
      { source: variable, ...parseVariable(setting, env[variable] ?? "", cwd) },
      ...files
        .filter(({ fields }) => fields.has(key))
        .map(({ path, fields }) => ({
          source: path,
          ...(setting.kind === "folder" && path !== globalPath
            ? NOT_FOR_PROJECTS
            : parseValue(setting, fields.get(key), dirname(path))),
        })),
    ];
    for (const { source, problem } of offers) if (problem) warn(`${source}: ${key}: ${problem}`);
    const chosen = offers.find(({ value }) => value !== undefined);
    return { key, value: chosen?.value ?? defaultOf(setting, env), source: chosen?.source ?? "default" };
  });

  const settings: Record<string, unknown> = {};
  for (const { key, value } of sources) {
    const [group = key, field] = key.split(".");
    settings[group] = field ? Object.assign(settings[group] ?? {}, { [field]: value }) : value;
  }
  // The table has a row for each field, and every value was checked against its row.
  return { settings: settings as unknown as Settings, sources, warnings };
}

// How a value is stored, and when a later one still counts as the same.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";

/** Each has a script in capture/ and its results in recorded/. */
export const AREAS = ["looks", "changes", "settings", "commands", "mcp", "wire"];

export const recordedPath = (name) => join(import.meta.dirname, "recorded", `${name}.jsonl`);

/** Strings under these keys are prose, which may be reworded. */
const PROSE = new Set(["message", "hint", "text", "summary", "note", "notes", "description", "detail", "omitted"]);
/** Lists under these keys may gain items. Any other list must keep its length. */
const MAY_GROW = new Set(["warnings", "enum", "flags", "names", "checks", "frames"]);
const LONGEST_LIST = 24;
const LONGEST_STRING = 400;

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const digest = (value) => createHash("sha256").update(value).digest("hex").slice(0, 12);

export const withoutMachinePaths = (text) =>
  text
    .replaceAll(tmpdir(), "<tmp>")
    .replaceAll(homedir(), "<home>")
    .replace(/<tmp>\/project-\w{6}/g, "<project>");

/** JSON with nothing of this machine or this run, no prose, and only the ends of what is long. */
export function normalise(value, key = "") {
  if (Array.isArray(value)) {
    const items = value.map((item) => normalise(item, key));
    if (items.length <= LONGEST_LIST || MAY_GROW.has(key)) return items;
    return { count: items.length, first: items[0], last: items.at(-1) };
  }
  if (isObject(value)) {
    const given = Object.entries(value).filter(([, field]) => field !== undefined);
    return Object.fromEntries(given.map(([name, field]) => [name, normalise(field, name)]));
  }
  if (typeof value !== "string") return value;
  if (PROSE.has(key)) return "<prose>";
  const text = withoutMachinePaths(value).replace(/^<tmp>\/.*/, "<temporary file>");
  return text.length > LONGEST_STRING ? `${text.slice(0, 20)}… ${text.length} chars, sha256 ${digest(text)}` : text;
}

/** Each place where `actual` fails to give what was recorded. Added fields are no fault. */
export function differences(recorded, actual, path = "", key = "") {
  const fault = () => [`${path}: recorded ${JSON.stringify(recorded)}, got ${JSON.stringify(actual)}`];
  if (Array.isArray(recorded)) {
    if (!Array.isArray(actual)) return fault();
    if (MAY_GROW.has(key)) {
      const lost = recorded.filter((item) => !actual.some((other) => differences(item, other).length === 0));
      return lost.map((item) => `${path}: ${JSON.stringify(item)} is not in ${JSON.stringify(actual)}`);
    }
    if (actual.length !== recorded.length) return fault();
    return recorded.flatMap((item, at) => differences(item, actual[at], `${path}[${at}]`));
  }
  if (!isObject(recorded)) return recorded === actual ? [] : fault();
  if (!isObject(actual)) return fault();
  return Object.entries(recorded).flatMap(([name, field]) => differences(field, actual[name], `${path}.${name}`, name));
}

// Most results hold their value twice. The file says so, and holds it once.
const TWIN = "details.ptcValue and text";
const twinOf = (value) => ({ ...value.details?.ptcValue, text: "<prose>" });

export function toLine([name, captured]) {
  const value = normalise(captured);
  if (isDeepStrictEqual(value.structuredContent, twinOf(value))) value.structuredContent = TWIN;
  return `${JSON.stringify([name, value])}\n`;
}

/** `[name, value]` for each case. */
export function readRecording(area) {
  const lines = readFileSync(recordedPath(area), "utf8").trimEnd().split("\n");
  return lines.map((line) => {
    const [name, value] = JSON.parse(line);
    return [name, value.structuredContent === TWIN ? { ...value, structuredContent: twinOf(value) } : value];
  });
}

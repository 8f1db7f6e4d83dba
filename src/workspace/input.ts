// Arguments from any host and any model, read by the tool's schema. None is dropped in silence.
import { isRecord } from "../base/guards.ts";
import { nearestNames } from "../base/nearest.ts";
import { quote } from "../base/quote.ts";
import { expectation, hasKind, type Schema } from "../base/schema.ts";
import { ToolError, type ToolErrorCode } from "../base/tool-error.ts";
import type { Policy } from "../ledger/policy.ts";
import { escapeLine } from "../text/escape.ts";
import { isOfReadmap, isSameName, nameFor } from "./aliases.ts";
import type { ToolDeclaration } from "./tool.ts";

const MAX_NOTES = 10;

/** Where a value stands in the call. */
interface Slot {
  label: string;
  code: ToolErrorCode;
}

interface Reading {
  /** Only the declared names and types count. */
  exact: boolean;
  /** What a note says of an argument. A change may yet be refused for it. */
  fate: string;
  /** A line for each argument that is ignored, and whether it is one that we do not know. */
  notes: Map<string, boolean>;
  strays: Record<string, true>;
  faults: ToolError[];
}

/** What a model sends for a field that it must fill and does not mean. */
function isBlank(value: unknown, schema?: Schema): boolean {
  if (value === null || value === undefined || value === "" || value === false || value === schema?.fallback)
    return true;
  if (value === 0) return schema?.kind !== "string";
  if (Array.isArray(value)) return value.every((item) => isBlank(item, schema?.items));
  return isRecord(value) && Object.entries(value).every(([name, field]) => isBlank(field, schema?.fields?.[name]));
}

export function parseIfJson(value: unknown): unknown {
  try {
    return typeof value === "string" && /^\s*[[{]/.test(value) ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

function coerce(schema: Schema, value: unknown): unknown {
  switch (schema.kind) {
    case "string": {
      const text = typeof value === "number" ? String(value) : value;
      return schema.choices?.find((choice) => typeof text === "string" && isSameName(choice, text)) ?? text;
    }
    case "integer":
      return typeof value === "string" && /^\s*-?\d+\s*$/.test(value) ? Number(value) : value;
    case "boolean":
      return value === "true" || value === 1 ? true : value === "false" ? false : value;
    case "array": {
      const parsed = parseIfJson(value);
      const isOneItem = schema.items?.kind === "object" ? isRecord(parsed) : typeof parsed === "string";
      return isOneItem ? [parsed] : parsed;
    }
    default:
      return parseIfJson(value);
  }
}

function readFields(schema: Schema, given: Record<string, unknown>, { label, code }: Slot, reading: Reading) {
  const { fields = {}, required = [], refuses = {} } = schema;
  const names = Object.keys(fields);
  const prefix = label && (label.includes(":") ? `${label}.` : `${label}: `);
  const meant = new Map<string, unknown>();
  const isOurs = (name: string) => Object.hasOwn(fields, name);
  for (const [name, value] of Object.entries(given).sort(([a], [b]) => Number(isOurs(b)) - Number(isOurs(a)))) {
    const advice = Object.entries(refuses).find(([refused]) =>
      isSameName(refused, refused.includes("=") && typeof value === "string" ? `${name}=${value}` : name),
    )?.[1];
    const alias = isOurs(name) ? { name, negated: false } : reading.exact || advice ? undefined : nameFor(name, names);
    const shown = escapeLine(prefix + name.slice(0, 60));
    const field = alias && fields[alias.name];
    const own = alias?.negated && value !== null && value !== "" ? coerce({ kind: "boolean" }, value) === false : value;
    if (alias && (meant.get(alias.name) == null || (isBlank(meant.get(alias.name), field) && !isBlank(own))))
      meant.set(alias.name, own);
    else if (isBlank(own) || (alias && meant.get(alias.name) === own)) continue;
    else if (alias) reading.notes.set(`${shown} ${reading.fate}, since ${alias.name} is given.`, true);
    else if (advice || (reading.exact && label))
      reading.faults.push(new ToolError(code, `${shown} is not an argument here.`, { hint: advice ?? schema.expects }));
    else {
      const [near] = nearestNames(name, names);
      const others = near ? `Did you mean ${near}?` : `There are ${names.join(", ")}.`;
      const isInert = isOfReadmap(name);
      reading.strays[isInert ? name : shown] = true;
      reading.notes.set(`${shown} is no argument, and ${reading.fate}. ${others}`, !isInert);
    }
  }

  const result: Record<string, unknown> = {};
  for (const [name, field] of Object.entries(fields)) {
    const value = reading.exact ? meant.get(name) : coerce(field, meant.get(name));
    const place = { label: prefix + name, code: field.code ?? code };
    const isText = field.keepsEmpty && value !== null && value !== undefined;
    const isNeeded = required.includes(name);
    if (isText || !isBlank(value, field) || (isNeeded && Array.isArray(value)))
      result[name] = read(field, value, place, reading);
    else if (isNeeded) reading.faults.push(invalid(field, undefined, place, reading));
  }
  return result;
}

function invalid(schema: Schema, value: unknown, { label, code }: Slot, { exact }: Reading): ToolError {
  // Under a strict policy only a look gives anchors, so not even the caller's own come back.
  const got = value === undefined ? "is missing" : exact ? "is not valid" : `is ${escapeLine(quote(value))}`;
  return new ToolError(code, `${label} ${got}.`, { hint: schema.expects ?? `Give it as ${expectation(schema)}.` });
}

function read(schema: Schema, value: unknown, place: Slot, reading: Reading): unknown {
  const { items, minimum } = schema;
  if (!hasKind(schema, value) || (minimum !== undefined && Number(value) < minimum)) {
    reading.faults.push(invalid(schema, value, place, reading));
    return value;
  }
  if (isRecord(value)) return readFields(schema, value, place, reading);
  if (!items || !Array.isArray(value)) return value;
  return value.flatMap((given, at) => {
    const item = reading.exact ? given : coerce(items, given);
    return isBlank(item, items) ? [] : [read(items, item, { ...place, label: `Item ${at + 1}` }, reading)];
  });
}

/** Whether every value has its declared type, so that a host's own check lets the call through. */
export function conforms(schema: Schema, value: unknown, isTop = true): boolean {
  const { items, fields = {}, required = [] } = schema;
  if (!hasKind(schema, value)) return false;
  if (Array.isArray(value)) return value.every((item) => !items || conforms(items, item, false));
  if (!isRecord(value)) return true;
  return Object.entries(fields).every(([name, field]) =>
    name in value ? field.undeclared || conforms(field, value[name], false) : !(isTop && required.includes(name)),
  );
}

export interface ReadInput {
  /** In the declared shape, as far as that could be done. With no `fault`, it is of the schema's type. */
  input: Record<string, unknown>;
  /** A line for each argument that was ignored. */
  notes: string[];
  /** Those of the notes whose argument may have been meant to change what the call does. */
  unknown: string[];
  /** Stand-ins for the arguments that were left out. Added to `input`, they are noted again. */
  strays: Record<string, true>;
  fault: ToolError | undefined;
}

export function readInput(tool: ToolDeclaration, given: unknown, policy: Policy): ReadInput {
  const exact = tool.exacting === true && !policy.lenient;
  const fate = tool.effect === "looks" ? "was ignored" : "has no effect";
  const reading: Reading = { exact, fate, notes: new Map(), strays: {}, faults: [] };
  const fields = isRecord(given) ? given : {};
  const repaired = tool.repair && !exact ? tool.repair(fields) : fields;
  const [schema, { bulk = "" }] = [tool.input(policy), tool];
  const mayLack =
    bulk && repaired.retry && !Object.keys(repaired).some((name) => repaired[name] != null && nameFor(name, [bulk]));
  const filled = mayLack ? { ...repaired, [bulk]: schema.fields?.[bulk]?.kind === "array" ? [] : "" } : repaired;
  const input = readFields(schema, filled, { label: "", code: "invalid-argument" }, reading);
  const isUnknown = (note: string) => reading.notes.get(note) === true;
  const notes = [...reading.notes.keys()].sort((a, b) => Number(isUnknown(b)) - Number(isUnknown(a)));
  if (notes.length > MAX_NOTES) notes.splice(MAX_NOTES, Infinity, `${notes.length - MAX_NOTES} more were ignored.`);
  return { input, notes, unknown: notes.filter(isUnknown), strays: reading.strays, fault: reading.faults[0] };
}

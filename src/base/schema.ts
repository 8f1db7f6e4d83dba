// One schema gives a value's declaration, its check and its TypeScript type. This file loads at start-up.
import { isRecord } from "./guards.ts";
import { quote } from "./quote.ts";
import type { ToolErrorCode } from "./tool-error.ts";

export interface Schema<T = unknown> {
  kind: "string" | "integer" | "boolean" | "array" | "object";
  choices?: readonly string[];
  minimum?: number;
  items?: Schema;
  fields?: Record<string, Schema>;
  required?: string[];
  nullable?: true;
  description?: string;
  /** `""` is a value here, and not a blank. */
  keepsEmpty?: true;
  /** The value that is in force when none is given. */
  fallback?: unknown;
  /** Accepted, but not declared: the model pays for every declared word. */
  undeclared?: true;
  /** Names, or `name=value`, that show that the caller means something else, each with what to do instead. */
  refuses?: Record<string, string>;
  /** The hint for a value of the wrong shape. */
  expects?: string;
  /** The error's code for a fault within, if not `invalid-argument`. */
  code?: ToolErrorCode;
  /** For the compiler only. */
  readonly type?: T;
}

export type Static<S> = S extends Schema<infer T> ? T : never;
type Fields = Record<string, Schema>;
type Shape<Always, Sometimes> = { [Name in keyof Always]: Static<Always[Name]> } & {
  [Name in keyof Sometimes]?: Static<Sometimes[Name]>;
};

export type JsonSchema = Record<string, unknown>;

export const string: Schema<string> = { kind: "string" };
/** A string that may be empty. */
export const text: Schema<string> = { kind: "string", keepsEmpty: true };
export const boolean: Schema<boolean> = { kind: "boolean" };
export const integer: Schema<number> = { kind: "integer" };
export const atLeast = (minimum: number): Schema<number> => ({ kind: "integer", minimum });
export const oneOf = <const T extends string>(...choices: T[]): Schema<T> => ({ kind: "string", choices });
export const listOf = <T>(items: Schema<T>): Schema<T[]> => ({ kind: "array", items });
export const orNull = <T>(schema: Schema<T>): Schema<T | null> => ({ ...schema, nullable: true });
export const undeclared = <T>(schema: Schema<T>): Schema<T> => ({ ...schema, undeclared: true });

export function object<Always extends Fields, Sometimes extends Fields = Record<never, Schema>>(
  always: Always,
  sometimes?: Sometimes,
): Schema<Shape<Always, Sometimes>> {
  return { kind: "object", fields: { ...always, ...sometimes }, required: Object.keys(always) };
}

export function hasKind({ kind, choices }: Schema, value: unknown): boolean {
  if (kind === "integer") return Number.isSafeInteger(value);
  if (kind === "array") return Array.isArray(value);
  if (kind === "object") return isRecord(value);
  return typeof value === kind && (!choices || choices.includes(String(value)));
}

export function expectation({ kind, choices, minimum, keepsEmpty }: Schema): string {
  if (choices) return choices.map(quote).join(" or ");
  if (kind === "string") return keepsEmpty ? "a string" : "a string that is not empty";
  if (kind === "integer") return `a whole number${minimum === undefined ? "" : `, ${minimum} or more`}`;
  return { boolean: "true or false", array: "a JSON array", object: "a JSON object" }[kind];
}

/** Past `requiredDepth` no field is marked required, and no bound is ever stated: our own errors say more. */
export function toJsonSchema(schema: Schema, requiredDepth = Number.POSITIVE_INFINITY): JsonSchema {
  const { kind, choices, items, fields, required = [], nullable, description } = schema;
  const declared = Object.entries(fields ?? {}).filter(([, field]) => !field.undeclared);
  const json = {
    type: kind,
    ...(choices && { enum: choices }),
    ...(description && { description }),
    ...(items && { items: toJsonSchema(items, requiredDepth) }),
    ...(fields && {
      properties: Object.fromEntries(declared.map(([name, field]) => [name, toJsonSchema(field, requiredDepth - 1)])),
    }),
    ...(required.length > 0 && requiredDepth > 0 && { required }),
  };
  return nullable ? { anyOf: [json, { type: "null" }] } : json;
}

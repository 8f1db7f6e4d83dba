// What a session keeps of a tool's value. Pi also copies it for every later request.
import { isRecord } from "../../../base/guards.ts";

/** The result's text, the call or Pi's own `details` hold these already. */
const REPEATED = new Set(["lines", "records", "diff", "data"]);

/** The same value to hooks in this process. JSON and copies of it leave out what is repeated. */
export function storedValue(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(storedValue);
  if (!isRecord(value)) return value;
  const stored = {};
  for (const [key, inner] of Object.entries(value)) {
    const enumerable = !REPEATED.has(key);
    Object.defineProperty(stored, key, { value: enumerable ? storedValue(inner) : inner, enumerable, writable: true });
  }
  return stored;
}

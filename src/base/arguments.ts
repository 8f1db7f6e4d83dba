import { isRecord } from "./guards.ts";
import { type ErrorCode, ToolError } from "./tool-error.ts";

export type ArgumentReader = ReturnType<typeof createArgumentReader>;

export function quote(value: unknown): string {
  const json = JSON.stringify(value) ?? "nothing";
  return json.length > 80 ? `${json.slice(0, 80).toWellFormed()}…` : json;
}

/**
 * Typed access to arguments from any host. Nulls count as absent, and numbers and switches may come as strings.
 * `where` prefixes field names in errors.
 */
export function createArgumentReader(input: unknown, where = "", code: ErrorCode = "invalid-argument") {
  const fields = isRecord(input) ? input : {};

  function invalid(name: string, expected: string): ToolError {
    const got = fields[name] == null ? "is missing" : `is ${quote(fields[name])}`;
    return new ToolError(code, `${where}${name} ${got}.`, { hint: `Give it as ${expected}.` });
  }

  function text(name: string): string {
    const value = fields[name];
    if (typeof value !== "string" && typeof value !== "number") throw invalid(name, "a string");
    return String(value);
  }

  /** Models that fill in every field send "" for those that they do not mean. */
  const isAbsent = (name: string) => fields[name] == null || fields[name] === "";

  return {
    invalid,
    raw: (name: string): unknown => fields[name],
    /** A string that may be empty. */
    text,
    required(name: string): string {
      if (isAbsent(name)) throw invalid(name, "a string that is not empty");
      return text(name);
    },
    optional: (name: string): string | undefined => (isAbsent(name) ? undefined : text(name)),
    integer(name: string, minimum: number): number | undefined {
      if (isAbsent(name)) return undefined;
      const value =
        typeof fields[name] === "string" && /^\s*\d+\s*$/.test(fields[name]) ? Number(fields[name]) : fields[name];
      if (typeof value === "number" && Number.isSafeInteger(value) && value >= minimum) return value;
      throw invalid(name, `a whole number, ${minimum} or more`);
    },
    flag(name: string): boolean {
      if (isAbsent(name) || fields[name] === false || fields[name] === "false") return false;
      if (fields[name] === true || fields[name] === "true") return true;
      throw invalid(name, "true or false");
    },
    choice<const T extends string>(name: string, choices: readonly T[]): T | undefined {
      const chosen = choices.find((choice) => choice === fields[name]);
      if (chosen || isAbsent(name)) return chosen;
      throw invalid(name, choices.map(quote).join(" or "));
    },
  };
}

import { type ParseArgsConfig, parseArgs } from "node:util";
import { UsageError } from "../../base/command-line.ts";
import { quote } from "../../base/quote.ts";
import { messageOf } from "../../base/tool-error.ts";
import { escapeLine } from "../../text/escape.ts";

export const EXIT = { done: 0, failed: 1, usage: 2 } as const;

/** What a command is given. It answers with its exit code. */
export interface Invocation {
  name: string;
  args: string[];
  version: string;
  /** Aborts when the process is told to stop. */
  signal: AbortSignal;
}

/** `operands` names the arguments that are no options, such as `["PATTERN", "[PATH]"]`. */
export function parseArguments<const Options extends ParseArgsConfig["options"]>(
  args: string[],
  options: Options,
  operands: string[] = [],
) {
  try {
    const parsed = parseArgs({ args, options, allowPositionals: true });
    const { length } = parsed.positionals;
    const missing = operands[length];
    if (missing && !missing.startsWith("[")) throw new Error(`${missing} is missing.`);
    if (length > operands.length) throw new Error(`Unexpected argument ${quote(parsed.positionals[operands.length])}.`);
    return parsed;
  } catch (error) {
    throw new UsageError(
      messageOf(error).replace(/To specify a positional.*/s, 'If it is no option, put "--" before it.'),
    );
  }
}

/** JSON leaves some terminal controls as they are. Escaped, they parse to the same value. */
export function printJson(value: unknown): void {
  console.log(escapeLine(JSON.stringify(value)));
}

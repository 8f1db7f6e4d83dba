import { type ParseArgsConfig, parseArgs } from "node:util";
import { UsageError } from "../../base/command-line.ts";
import { quote } from "../../base/quote.ts";
import { messageOf } from "../../base/tool-error.ts";
import { escapeLine } from "../../text/escape.ts";

export const EXIT = { done: 0, failed: 1, usage: 2 } as const;

const TAKES_ANY_TEXT = ["regexp", "content"];

/** What a command is given. It answers with its exit code. */
export interface Invocation {
  args: string[];
  version: string;
  /** Aborts when the process is told to stop. */
  signal: AbortSignal;
}

/** Node takes a value that starts with a dash for a forgotten one. It is none in `--offset -5` and `-e -x`. */
function attachDashedValues(args: string[], options: ParseArgsConfig["options"]): string[] {
  const { tokens } = parseArgs({ args, options, strict: false, tokens: true });
  const attached: (string | undefined)[] = [...args];
  for (const token of tokens) {
    if (token.kind !== "option" || token.inlineValue || !token.value?.startsWith("-")) continue;
    if (!/^-\d+$/.test(token.value) && !TAKES_ANY_TEXT.includes(token.name)) continue;
    attached[token.index] += `${token.rawName.startsWith("--") ? "=" : ""}${token.value}`;
    attached[token.index + 1] = undefined;
  }
  return attached.filter((argument) => argument !== undefined);
}

/** `operands` names the arguments that are no options, such as `["PATTERN", "[PATH...]"]`. */
export function parseArguments<const Options extends ParseArgsConfig["options"]>(
  args: string[],
  options: Options,
  operands: string[] = [],
) {
  try {
    const parsed = parseArgs({ args: attachDashedValues(args, options), options, allowPositionals: true });
    const { length } = parsed.positionals;
    const missing = operands[length];
    if (missing && !missing.startsWith("[")) throw new Error(`${missing.replace("...", "")} is missing.`);
    if (length > operands.length && !operands.at(-1)?.includes("..."))
      throw new Error(`Unexpected argument ${quote(parsed.positionals[operands.length])}.`);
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

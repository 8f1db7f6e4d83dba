import { posix } from "node:path";
import { type Command, type CommandArgument, parse, type Redirection, type SyntaxNode } from "unbash";

/** One program whose output reaches the model, seen through wrappers such as `npx`, `sudo` and `python -m`. */
export interface Invocation {
  program: string;
  args: string[];
  /** Its standard output goes to a file, so only its messages are in the result. */
  redirected: boolean;
}

export interface CommandLine {
  invocations: Invocation[];
  /** How the lines that `echo` prints begin. */
  echoed: string[];
  bypassed: boolean;
}

const MAX_COMMAND_LENGTH = 256 * 1024;
const MAX_SHELL_DEPTH = 3;
const BYPASS = "PI_RTK_BYPASS=1";
const UNKNOWN: Invocation = { program: "", args: [], redirected: false };

/** These print nothing, or nothing that a filter could take for noise. */
const QUIET =
  /^(?:cd|pushd|popd|pwd|export|unset|set|source|\.|true|false|:|exit|sleep|wait|mkdir|rmdir|rm|cp|mv|ln|touch|chmod|test|\[|which|date|wc|nproc)$/;

/** Programs that run their operand, each with those of its options that take a value. */
const WRAPPERS: [words: string, valued?: RegExp][] = [
  ["env", /^-[uC]$/],
  ["sudo", /^-[ug]$/],
  ["timeout", /^-[sk]$/],
  ["nice", /^-n$/],
  ["npx|bunx|pnpx|uvx|npm exec|(?:pnpm|yarn) (?:exec|dlx)", /^(?:-[pw]|--package|--workspace|--from|--with)$/],
  ["(?:uv|poetry|pipenv|pdm|hatch|pipx) run", /^--(?:with|python|project|directory|extra|group)$/],
  ["python[\\d.]* -m|py -m|coverage run -m|time|nohup|stdbuf|exec|cross-env|c8|nyc|xvfb-run"],
];
const WRAPPER_PATTERNS = WRAPPERS.map(([words, valued]) => ({ start: new RegExp(`^(?:${words})(?= )`), valued }));

const textOf = (argument: CommandArgument) => (argument.type === "Word" ? argument.value : argument.text);
const programOf = (word: string) => posix.basename(word).replace(/\.(?:exe|cmd)$/, "");

function unwrap(words: string[]): string[] {
  const lead = [programOf(words[0] ?? ""), ...words.slice(1, 4)].join(" ");
  for (const { start, valued } of WRAPPER_PATTERNS) {
    let next = start.exec(lead)?.[0].split(" ").length;
    if (next === undefined) continue;
    while (/^-|^\w+=|^[\d.]+[smh]?$/.test(words[next] ?? "")) next += valued?.test(words[next] ?? "") ? 2 : 1;
    return unwrap(words.slice(next));
  }
  return words;
}

function writesToFile(redirects: readonly Redirection[]): boolean {
  return redirects.some(
    (redirect) =>
      redirect.type === "Redirect" &&
      /^&?>[>|]?$/.test(redirect.operator) &&
      !/^\/dev\/(?:std|fd|tty)/.test(redirect.target?.value ?? "") &&
      (redirect.descriptor === undefined || ("value" in redirect.descriptor && redirect.descriptor.value === 1)),
  );
}

/** A pipeline stage that hands on its input's lines as they are. After `grep`, each line was asked for. */
function passesLines(node: SyntaxNode): boolean {
  if (node.type !== "Command" || writesToFile(node.redirects)) return false;
  const program = node.name?.value ?? "";
  const readsFile = node.args.some((argument) => !/^[-+\d]/.test(textOf(argument)));
  return program === "tee" || (/^(?:head|tail|sort|cat)$/.test(program) && !readsFile);
}

function visitCommand(node: Command, line: CommandLine, depth: number): void {
  const words = node.name ? [node.name.value, ...node.args.map(textOf)] : [];
  const [first, ...args] = unwrap(words);
  const assigned = node.prefix.flatMap((item) => (item.type === "Assignment" ? [item.text] : []));
  const exported = first === "export" ? args : words.slice(0, words.length - args.length);
  if ([...assigned, ...exported].some((word) => word.replace(/["']/g, "") === BYPASS)) line.bypassed = true;
  if (words.length === 0) return;

  const program = programOf(first ?? "").replace(/(?<=.)@.*/, "");
  const redirected = writesToFile(node.redirects);
  if (QUIET.test(program) || (program === "sed" && args.some((arg) => /^-[Er]?i/.test(arg)))) return;
  if (/^(?:ba|z|da)?sh$/.test(program) && /^-[a-z]*c$/.test(args[0] ?? "") && depth < MAX_SHELL_DEPTH) {
    visitScript(args[1] ?? "", line, depth + 1);
  } else if (program === "echo" && !redirected && !/^[-$`]|\$\(|`/.test(args.join(" "))) {
    const starts = args.join(" ").split("\n");
    line.echoed.push(...starts.map((text) => text.split("$")[0] ?? "").filter(Boolean));
  } else line.invocations.push({ program, args, redirected });
}

function visit(node: SyntaxNode, line: CommandLine, depth: number): void {
  switch (node.type) {
    case "Command":
      visitCommand(node, line, depth);
      break;
    case "Script":
    case "CompoundList":
    case "AndOr":
      for (const child of node.commands) visit(child, line, depth);
      break;
    case "Statement":
    case "Redirected":
      visit(node.command, line, depth);
      break;
    case "Subshell":
    case "BraceGroup":
    case "For":
      visit(node.body, line, depth);
      break;
    case "If":
      for (const branch of [node, ...node.elif]) {
        for (const child of [branch.clause, branch.then]) visit(child, line, depth);
      }
      if (node.else) visit(node.else, line, depth);
      break;
    case "Pipeline": {
      const speaker = node.commands.findLast((stage, index) => index === 0 || !passesLines(stage));
      if (speaker) visit(speaker, line, depth);
      break;
    }
    case "TestCommand":
      break;
    default:
      line.invocations.push(UNKNOWN);
  }
}

function visitScript(source: string, line: CommandLine, depth: number): void {
  const script = source.length <= MAX_COMMAND_LENGTH ? parse(source) : undefined;
  if (script) visit(script, line, depth);
  if (!script || script.errors?.length) line.invocations.push(UNKNOWN);
}

/** Finds out which programs wrote a command's output. What cannot be understood is a program with no name. */
export function parseCommandLine(source: string): CommandLine {
  const line: CommandLine = { invocations: [], echoed: [], bypassed: false };
  visitScript(source, line, 0);
  return line;
}

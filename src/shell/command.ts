import { posix } from "node:path";
import { type Command, type CommandArgument, parse, type Redirection, type SyntaxNode } from "unbash";

/** One program whose output reaches the model, seen through wrappers such as `npx`, `sudo` and `python -m`. */
export interface Invocation {
  program: string;
  args: string[];
  /** Its standard output goes to a file, so only its messages are in the result. */
  redirected: boolean;
}

/** What the command around a program means for its output. */
interface Circumstances {
  /** No other part's failure can keep it from running. */
  certain: boolean;
  /** No pipe cuts or reorders its lines. */
  intact: boolean;
  /** A pipe may cut its end, but no more. */
  startIntact: boolean;
}

export interface CommandPart extends Invocation, Circumstances {
  /** For `echo` and `printf`: how the lines that it prints begin. */
  echoed?: string[];
  /** The first of those lines, if the whole of it is known. */
  marker?: string;
  /** The part before it in a chain of `&&`: if this one has run, so has that. */
  follows?: CommandPart | undefined;
}

export interface CommandLine {
  /** The programs that may print, in the order written. */
  parts: CommandPart[];
  /** They print in that order too: there is no loop, and none runs in the background. */
  inOrder: boolean;
  bypassed: boolean;
}

interface Walk extends CommandLine {
  /** An `exit` or a `set -e` has been passed, so the shell may be gone. */
  mayHaveEnded: boolean;
}

type Context = Circumstances & { depth: number };

const MAX_COMMAND_LENGTH = 256 * 1024;
const MAX_SHELL_DEPTH = 3;
const BYPASS = "PI_RTK_BYPASS=1";
const UNKNOWN: CommandPart = {
  program: "",
  args: [],
  redirected: false,
  certain: false,
  intact: false,
  startIntact: false,
};

/** These print nothing, or nothing that a filter could take for noise. */
const QUIET =
  /^(?:cd|pushd|popd|pwd|export|unset|set|source|\.|true|false|:|exit|sleep|wait|mkdir|rmdir|rm|cp|mv|ln|touch|chmod|test|\[|which|date|wc|nproc)$/;

/** These are as quiet once their standard output goes to a file. Any other program may say anything on its error stream. */
const TEXT_TOOL = /^(?:cat|echo|printf|tee|sed|awk|grep|rg|head|tail|sort|cut|tr|jq|diff|git|find|ls|seq)$/;
/** What follows one of these and `&&` runs, or else the failure shows in the output. */
const PREPARES = /^(?:cd|pushd|export|source|\.|mkdir)$/;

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

const wordOf = (argument: CommandArgument) => (argument.type === "Word" ? argument.value : argument.text);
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
  const readsFile = node.args.some((argument) => !/^[-+\d]/.test(wordOf(argument)));
  return program === "tee" || (/^(?:head|tail|sort|cat)$/.test(program) && !readsFile);
}

/** The lines that an `echo` or a `printf` prints, each up to its first variable. Undefined if they cannot be known. */
function echoedBy(program: string, args: string[]): Pick<CommandPart, "echoed" | "marker"> | undefined {
  if (program !== "echo" && program !== "printf") return undefined;
  const escapes = program === "printf" || args[0] === "-e";
  const words = program === "printf" && args[0] === "%s\\n" ? args.slice(1).map((arg) => `${arg}\n`) : args;
  const typed = program === "echo" ? words.slice(escapes ? 1 : 0).join(" ") : words.join("");
  const text = escapes ? typed.replaceAll("\\n", "\n") : typed;
  const isOption = program === "echo" && /^-[neE]+(?: |$)/.test(typed);
  if (isOption || /^\$|\$\(|`/m.test(text) || (escapes && /\\/.test(text))) return undefined;
  if (program === "printf" && (text.includes("%") || !text.endsWith("\n"))) return undefined;
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return {
    echoed: lines.map((line) => line.split("$")[0] ?? ""),
    marker: lines[0]?.includes("$") ? undefined : lines[0],
  };
}

function visitCommand(node: Command, walk: Walk, { depth, ...around }: Context): void {
  const words = node.name ? [node.name.value, ...node.args.map(wordOf)] : [];
  const [first, ...args] = unwrap(words);
  const assigned = node.prefix.flatMap((item) => (item.type === "Assignment" ? [item.text] : []));
  const exported = first === "export" ? args : words.slice(0, words.length - args.length);
  if ([...assigned, ...exported].some((word) => word.replace(/["']/g, "") === BYPASS)) walk.bypassed = true;
  if (words.length === 0) return;

  const program = programOf(first ?? "").replace(/(?<=.)@.*/, "");
  const redirected = writesToFile(node.redirects);
  const certain = around.certain && !walk.mayHaveEnded;
  if (program === "exit" || words[0] === "exec" || (program === "set" && /(?:^| )-\w*e|errexit/.test(args.join(" "))))
    walk.mayHaveEnded = true;
  if (QUIET.test(program) || (redirected && TEXT_TOOL.test(program)) || args.join(" ") === "--version") return;
  if (program === "sed" && args.some((arg) => /^-[Er]?i/.test(arg))) return;
  if (/^(?:ba|z|da)?sh$/.test(program) && /^-[a-z]*c$/.test(args[0] ?? "") && depth < MAX_SHELL_DEPTH) {
    visitScript(args[1] ?? "", walk, {
      ...around,
      certain: certain && args[0] === "-c" && !redirected,
      depth: depth + 1,
    });
  } else walk.parts.push({ program, args, redirected, ...around, certain, ...echoedBy(program, args) });
}

const programIn = (node: SyntaxNode) => (node.type === "Command" ? (node.name?.value ?? "") : "");

function visit(node: SyntaxNode, walk: Walk, context: Context): void {
  const unsure = { ...context, certain: false };
  switch (node.type) {
    case "Command":
      visitCommand(node, walk, context);
      break;
    case "Script":
    case "CompoundList":
      for (const child of node.commands) visit(child, walk, context);
      break;
    case "AndOr": {
      const gate = node.commands.findIndex(
        (child, at) => !PREPARES.test(programIn(child)) || node.operators[at] !== "&&",
      );
      let previous: CommandPart | undefined;
      for (const [at, child] of node.commands.entries()) {
        const first = walk.parts.length;
        visit(child, walk, at <= gate ? context : unsure);
        if (node.operators.includes("||")) continue;
        const own = walk.parts.slice(first);
        for (const part of own) part.follows ??= previous;
        previous = own.find(({ program }) => program === programIn(child)) ?? previous;
      }
      break;
    }
    case "Statement":
      if (node.background) walk.inOrder = false;
      visit(node.command, walk, context);
      break;
    case "Redirected":
      visit(node.command, walk, writesToFile(node.redirects) ? { ...unsure, intact: false } : context);
      break;
    case "Subshell":
    case "BraceGroup":
      visit(node.body, walk, context);
      break;
    case "For":
      walk.inOrder = false;
      visit(node.body, walk, unsure);
      break;
    case "If":
      for (const branch of [node, ...node.elif]) {
        for (const child of [branch.clause, branch.then]) visit(child, walk, unsure);
      }
      if (node.else) visit(node.else, walk, unsure);
      break;
    case "Pipeline": {
      const at = node.commands.findLastIndex((stage, index) => index === 0 || !passesLines(stage));
      const [speaker, ...stages] = node.commands.slice(at);
      const only = (programs: RegExp) => stages.every((stage) => programs.test(programIn(stage)));
      const intact = context.intact && only(/^(?:tee|cat)$/);
      const startIntact = context.startIntact && only(/^(?:tee|cat|head)$/);
      if (speaker) visit(speaker, walk, { ...context, certain: context.certain && intact, intact, startIntact });
      break;
    }
    case "TestCommand":
      break;
    default:
      walk.parts.push(UNKNOWN);
  }
}

function visitScript(source: string, walk: Walk, context: Context): void {
  const script = source.length <= MAX_COMMAND_LENGTH ? parse(source) : undefined;
  if (script) visit(script, walk, context);
  if (script && !script.errors?.length) return;
  walk.parts.push(UNKNOWN);
  walk.inOrder = false;
}

/** Finds out which programs wrote a command's output. What cannot be understood is a program with no name. */
export function parseCommandLine(source: string): CommandLine {
  const walk: Walk = { parts: [], inOrder: true, bypassed: false, mayHaveEnded: false };
  visitScript(source, walk, { certain: true, intact: true, startIntact: true, depth: 0 });
  return walk;
}

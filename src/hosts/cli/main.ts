import { constants } from "node:os";
import { packageVersion, UsageError } from "../../base/command-line.ts";
import { nearestNames } from "../../base/nearest.ts";
import { quote } from "../../base/quote.ts";
import { errnoOf, messageOf } from "../../base/tool-error.ts";
import { escapeText } from "../../text/escape.ts";
import { EXIT, type Invocation } from "./command.ts";
import { HELP, OVERVIEW } from "./help.ts";

type CommandName = keyof typeof HELP;

const looks = () => import("./look.ts");

const COMMANDS: Record<CommandName, () => Promise<(invocation: Invocation) => Promise<number>>> = {
  read: async () => (await looks()).read,
  grep: async () => (await looks()).grep,
  "ast-search": async () => (await looks()).astSearch,
  ls: async () => (await looks()).ls,
  find: async () => (await looks()).find,
  map: async () => (await import("./map.ts")).run,
  edit: async () => (await import("./edit.ts")).run,
  write: async () => (await import("./write.ts")).run,
  mcp: async () => (await import("./mcp.ts")).run,
  doctor: async () => (await import("./doctor.ts")).run,
};

const isCommand = (name: string | undefined): name is CommandName => Object.hasOwn(COMMANDS, name ?? "");
const isHelpFlag = (argument: string) => argument === "--help" || argument === "-h";

function asksForHelp(args: string[]): boolean {
  const options = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
  return options.some(
    (argument, at) => isHelpFlag(argument) && !/^(?:-[a-zA-Z]*e|--regexp|--content)$/.test(args[at - 1] ?? ""),
  );
}

function answer(text: string): number {
  console.log(text);
  return EXIT.done;
}

async function dispatch([name, ...args]: string[], signal: AbortSignal): Promise<number> {
  const version = packageVersion();
  if (name === undefined) {
    console.error(OVERVIEW);
    return EXIT.usage;
  }
  if (name === "--version") return answer(version);
  if (name === "help" || isHelpFlag(name)) return answer(isCommand(args[0]) ? HELP[args[0]] : OVERVIEW);
  if (!isCommand(name)) {
    const [near] = nearestNames(name, Object.keys(COMMANDS));
    throw new UsageError(`There is no command ${quote(name)}.${near ? ` Did you mean ${near}?` : ""}`);
  }
  if (asksForHelp(args)) return answer(HELP[name]);
  return (await COMMANDS[name]())({ args, version, signal });
}

/** Being stopped by a handler, not by the system, lets a write finish and ends a search's process. */
function abortOnSignals(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"] as const) {
    process.once(name, () => {
      controller.abort();
      process.exit(128 + constants.signals[name]);
    });
  }
  return controller.signal;
}

export async function main(): Promise<void> {
  const argv = process.argv.slice(2);
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error) => {
    // A reader that has had enough, such as `head`, is no failure.
    if (errnoOf(error) === "EPIPE") return;
    console.error(`hashline: cannot write the output: ${error.message}`);
    process.exit(EXIT.failed);
  });
  try {
    process.exitCode = await dispatch(argv, abortOnSignals());
  } catch (error) {
    console.error(`hashline: ${escapeText(messageOf(error))}`);
    if (error instanceof UsageError) console.error(`Run "hashline ${isCommand(argv[0]) ? `${argv[0]} ` : ""}--help".`);
    process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.failed;
  }
}

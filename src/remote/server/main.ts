import type { Command } from "@commander-js/extra-typings";
import { createProgram } from "../../base/command-line.ts";
import { runAndExit } from "../program.ts";
import { pageUrl, withServeFlags, withStartFlags } from "./cli/flags.ts";

const AFTERWORD = `
serve takes the options above --root.
PI_SERVER_TOKEN also sets the token. Whoever can connect can run commands as you.

Examples:
  pi-server start --root ~/projects
  pi-server pair --url https://desk.example.com
  pi-server serve --cwd ~/project -- --continue`;

// Only what a command needs is loaded: a look at the list should not pay for a whole server.
const running = () => import("./cli/run.ts");
const managing = () => import("./cli/manage.ts");
const pairing = () => import("./cli/pair.ts");

function run(args: string[]) {
  const split = args.includes("--") ? args.indexOf("--") : args.length;
  const piArgs = args.slice(split + 1);
  const program = createProgram("pi-server", "Runs Pi sessions that a terminal or a phone attaches to and leaves.");
  const command = (usage: string, description: string) => program.command(usage).description(description) as Command;
  const reporting = (name: string, description: string) => command(name, description).option("--json", "Print JSON");

  const start = withStartFlags(command("start", "Run many sessions and the page, in the background"));
  start.action(async (flags) => (await running()).start(flags, piArgs));
  reporting("status", "Describe the server").action(async (flags) => (await managing()).status(flags));
  reporting("list", "List the sessions, running and stored").action(async (flags) => (await managing()).list(flags));
  command("logs", "Print the log")
    .option("-f, --follow", "Go on as it grows")
    .action(async (flags) => (await managing()).logs(flags));
  command("stop", "Stop every session, and the server").action(async () => (await managing()).stop());
  reporting("pair", "Print a link to the page, and its QR code")
    .argument("[ID]", "The same as --session")
    .option("--url <URL>", "The page's address, as the device sees it", (url) => pageUrl("--url", url))
    .option("--name <NAME>", "What to call the link")
    .option("--read-only", "A link to watch one session")
    .option("--session <ID>", "Which one (this folder's latest)")
    .action(async (id, flags) => (await pairing()).pair(id, flags));
  reporting("links", "List the links").action(async (flags) => (await pairing()).links(flags));
  command("revoke", "End links")
    .argument("[ID...]", "Their ids or names")
    .option("--all", "Every link")
    .action(async (ids, flags) => (await pairing()).revoke(ids, flags));
  withServeFlags(command("serve", "Run one session, in the foreground")).action(async (flags) =>
    (await running()).serve(flags, piArgs),
  );
  program.addHelpText("after", () => `\n${start.helpInformation()}${AFTERWORD}`);
  return program.parseAsync(args.slice(0, split), { from: "user" });
}

export const main = () => runAndExit("pi-server", () => run(process.argv.slice(2)));

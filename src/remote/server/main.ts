import { runProgram } from "../program.ts";

const HELP = `Runs Pi sessions that a terminal or a phone attaches to and detaches from.

Usage: pi-server start [OPTION...] [-- PI_ARGUMENT...]   many sessions and the page, in the background
       pi-server status [--json]
       pi-server list [--json]                           the sessions, running and stored
       pi-server logs [--follow]
       pi-server stop
       pi-server pair [--url URL] [--name NAME] [--json] a link to the page, and its QR code
       pi-server pair --read-only [--session ID]         a link to watch one session (this folder's latest)
       pi-server links [--json]
       pi-server revoke ID... | --all
       pi-server serve [OPTION...] [-- PI_ARGUMENT...]   one session, in the foreground

Options of start:
  --root DIR           Allow sessions in and below DIR; may be repeated (--cwd)
  --public-url URL     Where a tunnel or proxy shows the page, for links and notices
  --max-sessions N     Run at most this many Pis at once (32)
  --idle-timeout MS    Stop an idle Pi with no client after this long; 0 never does (1800000)
  --foreground         Stay in the foreground, for a service manager

Options of start and serve:
  --port N             Port to listen on; 0 takes any free one (3333)
  --host ADDRESS       Address to listen on (127.0.0.1)
  --cwd DIR            Folder that Pi works in, for a client that names none (the first root, or this one)
  --pi-cli-path FILE   The Pi to run (the one installed)
  --ui-timeout MS      Cancel a dialog after this long; 0 waits for ever (0)
  --token-file FILE    Require the token in FILE, which is generated if missing
  --allow-origin URL   Let web pages of this origin connect; may be repeated
  --tls-cert FILE      Serve https:// and wss:// with this PEM certificate
  --tls-key FILE       and this key
  --private-network    Allow plain http:// and ws:// beyond this machine, as in a VPN
  --notify-url URL     Post there when a run ends, fails or waits, and nobody is looking
  --notify-format F    text, as ntfy takes it, or json, for Slack and Discord (text)
  --notify-text        Add the start of the answer, error or question to a notice

PI_SERVER_TOKEN also sets the token. Whoever can connect can run commands as you.

Examples:
  pi-server start --root ~/projects
  pi-server pair --url https://desk.example.com
  pi-server serve --cwd ~/project -- --continue`;

/** Only what a command needs is loaded: a look at the list should not pay for a whole server. */
async function run(args: string[]): Promise<number> {
  const [name] = args;
  if (name === "status" || name === "list" || name === "logs" || name === "stop") {
    return (await import("./cli/manage.ts"))[name](args);
  }
  if (name === "pair" || name === "links" || name === "revoke") return (await import("./cli/pair.ts"))[name](args);
  const { parseServerCommand } = await import("./cli/options.ts");
  const { serve, start } = await import("./cli/run.ts");
  return parseServerCommand(args).command === "serve" ? serve(args) : start(args);
}

export const main = () => runProgram("pi-server", HELP, run);

// The options of `start` and `serve`: each one's name, help, default and reading.
import { resolve } from "node:path";
import { type Command, Option } from "@commander-js/extra-typings";
import { UsageError } from "../../../base/command-line.ts";
import { expandHome } from "../../../base/system.ts";
import { realFolder } from "../access/roots.ts";
import { MAX_TIMER_MS } from "../session/dialogs.ts";

export type ServeFlags = ReturnType<ReturnType<typeof withServeFlags>["opts"]>;
export type StartFlags = ReturnType<ReturnType<typeof withStartFlags>["opts"]>;

const whole = (flag: string, min: number, max: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new UsageError(`${flag} must be a whole number from ${min} to ${max}, not "${text}".`);
};

function addOrigin(text: string, others: string[] = []): string[] {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.host && !url.host.includes("*")) return [...others, `${url.protocol}//${url.host}`];
  throw new UsageError(`--allow-origin takes one exact origin, such as https://app.example.com, not "${text}".`);
}

/** An address that a browser or a webhook has. */
export function webUrl(flag: string, text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url;
  // Not quoted: it may hold a secret.
  throw new UsageError(`${flag} takes a whole address that starts with https:// or http://.`);
}

/** The address of the page. Its files are named relative to it, so it ends in a slash. */
export function pageUrl(flag: string, text: string): string {
  const { origin, pathname, href } = webUrl(flag, text);
  if (href !== origin + pathname)
    throw new UsageError(`${flag} takes no user, query or fragment: only a host and a path.`);
  return origin + pathname.replace(/\/?$/, "/");
}

export function folder(flag: string, path: string): string {
  const real = realFolder(resolve(expandHome(path)));
  if (real !== undefined && path !== "") return real;
  throw new UsageError(`${flag} ${resolve(path)} is not a folder.`);
}

const addRoot = (path: string, others: string[] = []) => [...new Set([...others, folder("--root", path)])];
const timer = (flag: string) => whole(flag, 0, MAX_TIMER_MS);

export const withServeFlags = (command: Command) =>
  command
    .usage("[OPTION...] [-- PI_ARGUMENT...]")
    .option("--port <N>", "Port to listen on; 0 takes any free one", whole("--port", 0, 65_535), 3333)
    .option("--host <ADDRESS>", "Address to listen on", "127.0.0.1")
    .option("--cwd <DIR>", "Folder that Pi works in, for a client that names none (the first root, or this one)")
    .option("--pi-cli-path <FILE>", "The Pi to run (the one installed)")
    .option("--ui-timeout <MS>", "Cancel a dialog after this long; 0 waits for ever", timer("--ui-timeout"), 0)
    .option("--token-file <FILE>", "Require the token in FILE, which is generated if missing")
    .option("--allow-origin <URL>", "Let web pages of this origin connect; may be repeated", addOrigin)
    .option("--tls-cert <FILE>", "Serve https:// and wss:// with this PEM certificate")
    .option("--tls-key <FILE>", "and this key")
    .option("--private-network", "Allow plain http:// and ws:// beyond this machine, as in a VPN")
    .option("--notify-url <URL>", "Post there when a run ends, fails or waits, and nobody is looking")
    .addOption(new Option("--notify-format <F>", "text for ntfy, json for Slack and Discord").choices(["text", "json"]))
    .option("--notify-text", "Add the start of the answer, error or question to a notice");

export const withStartFlags = (command: Command) =>
  withServeFlags(command)
    .option("--root <DIR>", "Allow sessions in and below DIR; may be repeated (--cwd)", addRoot)
    .option("--public-url <URL>", "Where a tunnel or proxy shows the page", (url) => pageUrl("--public-url", url))
    .option("--max-sessions <N>", "Run at most this many Pis at once", whole("--max-sessions", 1, 1000), 32)
    .option(
      "--idle-timeout <MS>",
      "Stop an unused Pi after this long; 0 never does",
      timer("--idle-timeout"),
      1_800_000,
    )
    .option("--foreground", "Stay in the foreground, for a service manager");

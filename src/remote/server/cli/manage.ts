// `status`, `list`, `logs` and `stop`.
import { existsSync, readFileSync, watchFile } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { plural } from "../../../base/plural.ts";
import { serverRecordPath } from "../../../base/system.ts";
import { titleOf } from "../../client/wording.ts";
import { plainText } from "../../plain-text.ts";
import type { SessionSummary } from "../../protocol/frames.ts";
import { findRunningServer, NO_SERVER, processExists, type RunningServer } from "../../running-server.ts";
import { logPath } from "../log.ts";
import { requireServer, visit } from "./owner.ts";
import { shortId, shortPath, table } from "./table.ts";

const STOP_MS = 15_000;
const NAME_LENGTH = 48;

export const printIndented = (value: unknown) => console.log(JSON.stringify(value, null, 2));

async function statusOf(server: RunningServer) {
  const { sessions, roots } = await visit(server);
  const count = (state: SessionSummary["state"]) => sessions.filter((session) => session.state === state).length;
  const counts = { working: count("working"), waiting: count("waiting"), idle: count("idle"), stored: count("stored") };
  const { address, publicUrl, pid } = server;
  return { running: true, address, publicUrl, pid, roots, sessions: counts, log: logPath() };
}

export async function describeServer(server: RunningServer): Promise<string> {
  const { address, publicUrl, pid, roots, sessions, log } = await statusOf(server);
  const counts = Object.entries(sessions).map(([state, count]) => `${count} ${state}`);
  return table([
    ["Running at", `${address} (process ${pid})`],
    ...(publicUrl ? [["From afar", publicUrl]] : []),
    ...roots.map((root) => ["Root", root]),
    ["Sessions", counts.join(", ")],
    ["Log", log],
  ]);
}

export async function status({ json }: { json?: true }): Promise<void> {
  const server = await findRunningServer();
  if (json) printIndented(server ? await statusOf(server) : { running: false });
  else console.log(server ? await describeServer(server) : NO_SERVER);
  if (!server) process.exitCode = 1;
}

export function shortTitle(session: SessionSummary): string {
  const letters = [...titleOf(session)];
  return letters.length > NAME_LENGTH ? `${letters.slice(0, NAME_LENGTH - 3).join("")}...` : letters.join("");
}

export async function list({ json }: { json?: true }): Promise<void> {
  const { sessions } = await visit(await requireServer());
  const rows = sessions.map((session) => {
    const { id, cwd, model = "-", state, cost, terminal } = session;
    return [
      shortId(id),
      shortPath(cwd),
      shortTitle(session),
      model,
      terminal ? `${state}, in a terminal` : state,
      `$${cost.toFixed(2)}`,
    ];
  });
  if (json) printIndented(sessions);
  else if (rows.length === 0) console.log('No sessions yet. Run "pi-client" in a folder under a root to start one.');
  else console.log(table([["ID", "FOLDER", "NAME", "MODEL", "STATE", "COST"], ...rows]));
}

export async function logs({ follow }: { follow?: true }): Promise<void> {
  const path = logPath();
  if (!existsSync(path)) throw new Error('There is no log yet. "pi-server start" begins one.');
  let shown = 0;
  const showRest = () => {
    const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
    process.stdout.write(plainText(bytes.toString("utf8", bytes.length < shown ? 0 : shown)));
    shown = bytes.length;
  };
  showRest();
  if (follow) await new Promise(() => watchFile(path, { interval: 250 }, showRest));
}

/** The server is asked, never signalled: a process id from a record may be anyone's, and Windows has no SIGTERM. */
export async function stop(): Promise<void> {
  const server = await findRunningServer();
  if (!server) return console.log("No server is running.");
  const { sessions } = await visit(server, { method: "shut_down" });
  for (
    const deadline = Date.now() + STOP_MS;
    processExists(server.pid) && existsSync(serverRecordPath());
    await sleep(25)
  ) {
    if (Date.now() > deadline) throw new Error(`Process ${server.pid} is still stopping. See "pi-server logs".`);
  }
  const cut = sessions.filter(
    ({ state, terminal }) => !terminal && (state === "working" || state === "waiting"),
  ).length;
  const interrupted = cut > 0 ? `, and interrupted ${plural(cut, "session")}` : "";
  console.log(`Stopped the server at ${server.address}${interrupted}. Its sessions come back after "pi-server start".`);
}

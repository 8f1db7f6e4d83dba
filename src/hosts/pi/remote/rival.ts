// What a Pi does when another has its session open.
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type ExtensionContext, type ExtensionUIContext, SessionManager } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../../base/tool-error.ts";
import { describeHolder, type Holder } from "../../../remote/claims.ts";
import { plainText } from "../../../remote/plain-text.ts";
import { findRunningServer } from "../../../remote/running-server.ts";
import { visit } from "../../../remote/server/cli/owner.ts";
import { warn } from "../warn.ts";
import { agentSessionOf } from "./agent-session.ts";
import { attachOnExit, ensureServer } from "./programs.ts";

/** The Pi of a server that was killed ends by itself. Any other may only be starting at the same moment. */
const PATIENCE_MS = { server: 5000, terminal: 300, other: 300 };
const FORK = "Fork it, and go on here in a copy";

type Look = () => Holder | undefined;
type Rival = Holder & { isReachable: boolean };

/** The holder that remains, once an idle Pi of the server has given way. */
async function rivalBy(look: Look): Promise<Rival | undefined> {
  let holder = look();
  if (holder?.kind === "server") {
    const server = await findRunningServer().catch(() => undefined);
    const asked = server && visit(server, { method: "give_way", session: holder.id });
    const isAtWork = await asked?.then(() => false).catch(() => true);
    if (isAtWork) return { ...holder, where: `at work ${holder.where}`, isReachable: true };
  }
  for (const since = Date.now(); holder && Date.now() - since < PATIENCE_MS[holder.kind]; holder = look()) {
    await sleep(20 + 60 * Math.random());
  }
  return holder && { ...holder, isReachable: holder.kind === "terminal" };
}

function advice(rival: Rival): string {
  const attach = rival.isReachable ? `Attach to it with "pi-client --session ${rival.id}"` : "Go on there";
  return plainText(`${describeHolder(rival)} ${attach}, or work on a copy with "pi --fork ${rival.id}".`);
}

/** Ends this Pi. `manager` is led away from the file first, since extensions write as they shut down. */
async function quit(context: ExtensionContext, manager?: SessionManager): Promise<never> {
  manager?.newSession();
  context.shutdown();
  // Or Pi would go on to send the prompt of its command line.
  return new Promise(() => {});
}

async function choose(rival: Rival, ui: ExtensionUIContext, last: string): Promise<"attach" | "fork" | undefined> {
  const hasServer = await findRunningServer().catch(() => undefined);
  const attach = `Attach to it from this terminal${hasServer ? "" : " (starts pi-server)"}`;
  // The fork first: an Enter that was typed ahead must not start a server.
  const choices = [FORK, ...(rival.isReachable ? [attach] : []), last];
  const choice = await ui.select(plainText(describeHolder(rival)), choices);
  if (choice !== attach) return choice === FORK ? "fork" : undefined;
  try {
    await ensureServer(rival.cwd, []);
  } catch (error) {
    ui.notify(plainText(messageOf(error)), "error");
    return choose(rival, ui, last);
  }
  attachOnExit(rival.id);
  return "attach";
}

/** For the session that Pi has opened. When this returns, the file is free or Pi is on a copy. */
export async function resolveRival(look: Look, context: ExtensionContext, ui: ExtensionUIContext, isStartup: boolean) {
  const rival = await rivalBy(look);
  if (!rival) return;
  const manager = context.sessionManager as SessionManager;
  if (context.mode === "tui") {
    if ((await choose(rival, ui, "Quit")) !== "fork") await quit(context, manager);
  } else if (isStartup) {
    console.error(`pi-hashline: ${advice(rival)}`);
    process.exit(1);
  } else warn(context, [plainText(`${describeHolder(rival)} This one goes on in a fork.`)]);
  const leafId = manager.getLeafId();
  if (leafId) manager.createBranchedSession(leafId);
  else manager.newSession();
}

/** For a session that Pi is about to open. Resolves to whether it may. */
export async function clearWayTo(look: Look, context: ExtensionContext, ui: ExtensionUIContext): Promise<boolean> {
  const rival = await rivalBy(look);
  if (!rival) return true;
  const session = context.mode === "tui" ? agentSessionOf(context) : undefined;
  if (!session) warn(context, [advice(rival)]);
  const choice = session && (await choose(rival, ui, "Stay here"));
  if (choice === "attach") await quit(context);
  if (choice !== "fork") return false;
  const fork = SessionManager.forkFrom(rival.file, rival.cwd, dirname(rival.file));
  // Once this switch has been called off.
  setImmediate(() => session?.extensionRunner.createCommandContext().switchSession(fork.getSessionFile() ?? ""));
  return false;
}

// This Pi's place as the one writer of its session file.
import { readlinkSync, statSync } from "node:fs";
import type { ExtensionContext, ExtensionUIContext, SessionManager } from "@earendil-works/pi-coding-agent";
import { attempt } from "../../../base/attempt.ts";
import { lazy } from "../../../base/lazy.ts";
import { messageOf } from "../../../base/tool-error.ts";
import { claim, type Holder, holderOfFile, RENEW_MS, release } from "../../../remote/claims.ts";
import { watchSize } from "../../../remote/file-watch.ts";
import { RUN_VARIABLE } from "../../../remote/server/pi/descendants.ts";
import { warn } from "../warn.ts";
import { agentSessionOf } from "./agent-session.ts";
import { lastEntryId } from "./last-entry.ts";

const FOLLOWED = "Another Pi has added to this session, and this one goes on from there. /reload shows what it added.";
const APART = "another Pi has written a second branch to this session. This one keeps to its own; Pi's /tree has both.";

const loadRival = lazy(() => import("./rival.ts"));

function selfIn({ mode }: ExtensionContext, shares: boolean): Pick<Holder, "kind" | "where"> {
  if (mode === "rpc" && process.env[RUN_VARIABLE]) return { kind: "server", where: "under pi-server" };
  if (mode !== "tui") return { kind: "other", where: `in ${mode} mode` };
  const where = process.platform === "linux" ? `in the terminal ${readlinkSync("/proc/self/fd/0")}` : "in a terminal";
  return { kind: shares ? "terminal" : "other", where };
}

export function createSeat(context: ExtensionContext, ui: ExtensionUIContext, shares: boolean) {
  // An extension is promised only the reading half, but no event lets it choose the file that Pi has opened.
  const manager = context.sessionManager as SessionManager;
  const session = agentSessionOf(context);
  const self = selfIn(context, shares && session !== undefined);
  let taking: Promise<void> | undefined;
  let renewal: NodeJS.Timeout | undefined;
  let hasFailed = false;
  let file = "";
  let knownSize = 0;

  /** Reads again what a Pi without this package, or the last holder, has added. Says what came of it, if anything. */
  async function catchUp(): Promise<"followed" | "kept" | undefined> {
    const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (size === knownSize || size === 0 || !session?.isIdle) return undefined;
    knownSize = size;
    const [lastId, oldLeafId] = [lastEntryId(file, size), manager.getLeafId()];
    if (lastId === undefined || manager.getEntry(lastId)) return undefined;
    const said = manager.getBranch().findLast(({ type }) => type === "message");
    manager.setSessionFile(file);
    // To follow a branch that lacks what was said here would lose that instead.
    const isApart = said && manager.getEntry(said.id) && !manager.getBranch().some(({ id }) => id === said.id);
    if (isApart) manager.branch(oldLeafId && manager.getEntry(oldLeafId) ? oldLeafId : said.id);
    session.refreshContext();
    // Extensions rebuild their state. The same leaf twice, since no branch was left whose files should be put back.
    const leafId = manager.getLeafId();
    await session.extensionRunner.emit({ type: "session_tree", newLeafId: leafId, oldLeafId: leafId });
    return isApart ? "kept" : "followed";
  }

  async function follow(): Promise<void> {
    const outcome = await catchUp();
    if (outcome === "kept") warn(context, [APART]);
    // The server's clients are sent the new history.
    else if (outcome && context.mode === "tui") ui.notify(FOLLOWED, "warning");
  }

  // Pi also writes while it is idle, as when it keeps a cache warm.
  const watch = watchSize(() => void follow().catch(() => {}));

  function rival(): Holder | undefined {
    const place = { id: manager.getSessionId(), file: manager.getSessionFile() ?? "", cwd: context.cwd };
    return claim({ ...self, ...place, pid: process.pid });
  }

  async function sit(isStartup: boolean): Promise<void> {
    try {
      while (!hasFailed && rival()) await (await loadRival()).resolveRival(rival, context, ui, isStartup);
    } catch (error) {
      hasFailed = true;
      warn(context, [`another Pi could open this session too, since it cannot be claimed (${messageOf(error)}).`]);
    }
    file = manager.getSessionFile() ?? "";
    watch(file);
    renewal ??= setInterval(() => attempt(rival), RENEW_MS).unref();
    // At start-up, Pi has yet to draw the history.
    await (isStartup ? catchUp() : follow());
  }

  if (shares && !session) warn(context, ["this version of Pi cannot be joined by pi-server."]);

  return {
    /** Before Pi writes. Resolves to whether the server may reach this Pi. */
    async take(isStartup = false): Promise<boolean> {
      taking ??= sit(isStartup).finally(() => {
        taking = undefined;
      });
      await taking;
      return self.kind === "terminal";
    },

    async mayOpen(target: string): Promise<boolean> {
      const look = () => holderOfFile(target);
      return !look() || (await loadRival()).clearWayTo(look, context, ui);
    },

    /** A reload makes a new seat for the same file, and no other Pi may get in between. */
    leave(isReload: boolean): void {
      clearInterval(renewal);
      watch(undefined);
      if (!isReload) attempt(() => release(file));
    },
  };
}

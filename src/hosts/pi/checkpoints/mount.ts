import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazy } from "../../../base/lazy.ts";
import { TOOLS } from "../../../tools/index.ts";
import type { SessionState } from "../session/state.ts";
import type { Keeper } from "./keeper.ts";
import type { Departure } from "./navigation.ts";
import type { UndoScene } from "./scene.ts";

const loadKeeper = lazy(() => import("./keeper.ts"));
const loadNote = lazy(() => import("./note.ts"));
const loadNavigation = lazy(() => import("./navigation.ts"));

/** Pi makes our extension anew for a fork, so the session that was left reaches it through the process. */
const shared = globalThis as { [name: symbol]: Departure | undefined };
const FORKED_FROM = Symbol.for("pi-hashline.forked-from");

/** Set from a session's first prompt on. */
export const keepers = new WeakMap<SessionState, Promise<Keeper>>();

const SHELLS = ["bash", "powershell", "nu"];
const onlyLooks = (name: string) =>
  Object.values(TOOLS).some((tool) => tool.name === name && tool.effect !== "changes");

export async function openScene(pi: ExtensionAPI, state: SessionState, context: ExtensionContext): Promise<UndoScene> {
  const isEnabled = () => state.config().settings.checkpoints.enabled;
  const opening = keepers.get(state) ?? loadKeeper().then(({ Keeper }) => new Keeper(pi, context, isEnabled));
  keepers.set(state, opening);
  const keeper = await opening;
  return { pi, state, context, keeper, signal: keeper.signal };
}

export function mountCheckpoints(pi: ExtensionAPI, state: SessionState, isSpare: () => boolean): void {
  const isOn = (context: ExtensionContext) => !isSpare() && state.config(context).settings.checkpoints.enabled;
  const sceneOf = (context: ExtensionContext) => openScene(pi, state, context);

  let beginning: Promise<void> | undefined;
  const keeperOfRun = () => beginning?.then(() => keepers.get(state));
  // The model's request does not wait for this. The first call that can change a file does.
  pi.on("agent_start", (_event, context) => {
    if (isOn(context))
      beginning = sceneOf(context).then(
        ({ keeper }) => keeper.begin(),
        () => {},
      );
  });
  let hasReplied = false;
  pi.on("message_end", async ({ message }, context) => {
    if (message.role === "assistant") hasReplied = true;
    if (message.role !== "user" || !hasReplied) return;
    // A prompt that was queued joins the agent's run, but has a checkpoint of its own.
    hasReplied = false;
    await (await keeperOfRun())?.divide(context);
  });
  pi.on("agent_settled", async (_event, context) => {
    hasReplied = false;
    await (await keeperOfRun())?.end(context);
  });

  pi.on("tool_call", async ({ toolName, toolCallId, parentToolCallId }, context) => {
    const keeper = onlyLooks(toolName) ? undefined : await keeperOfRun();
    if (!keeper) return undefined;
    const isWatched =
      SHELLS.includes(toolName) && !parentToolCallId && !state.config(context).settings.builtinTools.includes(toolName);
    const isReady = await keeper.beforeChange(context, isWatched ? toolCallId : undefined);
    return isReady ? undefined : { block: true, reason: "The call was aborted." };
  });
  pi.on("tool_result", async (event, context) => {
    const changes = SHELLS.includes(event.toolName) && (await (await keepers.get(state))?.changesBy(event.toolCallId));
    if (!changes) return undefined;
    const [{ followMoves, withChanges }, scene] = await Promise.all([loadNote(), sceneOf(context)]);
    await followMoves(scene, changes.files);
    return withChanges(event, scene.keeper.store, changes);
  });

  // Pi does not wait for the answer, since a program that drives it may never give one.
  async function offerToFollow(context: ExtensionContext, left: Departure | undefined): Promise<void> {
    if (!left || !isOn(context) || !context.hasUI) return;
    (await keepers.get(state))?.withdrawQuestions();
    void (await loadNavigation()).offerToFollow(await sceneOf(context), left);
  }
  const departure = ({ sessionManager }: ExtensionContext, leafId: string | null) => ({
    branch: leafId ? sessionManager.getBranch(leafId) : [],
    entries: sessionManager.getEntries(),
  });
  pi.on("session_tree", ({ oldLeafId }, context) => offerToFollow(context, departure(context, oldLeafId)));
  pi.on("session_start", ({ reason }, context) => {
    if (reason !== "fork" || !isOn(context)) return undefined;
    const left = shared[FORKED_FROM];
    shared[FORKED_FROM] = undefined;
    return offerToFollow(context, left);
  });
  pi.on("session_shutdown", async ({ reason }, context) => {
    await (await (keeperOfRun() ?? keepers.get(state)))?.close(context);
    if (reason === "fork" && isOn(context))
      shared[FORKED_FROM] = departure(context, context.sessionManager.getLeafId());
  });
}

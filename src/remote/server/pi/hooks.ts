// The extension that the server loads into each Pi, for what RPC mode leaves unsaid or undone. It speaks in the stream of
// events, by UI requests that no client is sent.
import type { ExtensionAPI, ExtensionContext, ExtensionUIDialogOptions } from "@earendil-works/pi-coding-agent";
import { JOBS_CHANNEL, type RunningJob } from "../../../base/jobs.ts";
import type { Fate, Live } from "../../protocol/frames.ts";
import type { SessionPlace } from "./arguments.ts";

/** A status, which holds a `Signal` as JSON. */
export const STATUS_SIGNAL = "pi-server:signal";
/** A dialog: may Pi open the file in the placeholder? The answer is the reason why not, or empty. */
export const SWITCH_SIGNAL = "pi-server:switch";
/** A command, which the server sends at the start of every user's message: its `promptId`, if it has one. */
export const LABEL_COMMAND = "pi-server:label";
/** The `Choices` for the session that starts next, as JSON. A variable also outlasts this module, which Pi reloads. */
export const CHOICES_VARIABLE = "PI_SERVER_CHOICES";

export type Choices = Pick<SessionPlace, "model" | "thinkingLevel">;

export type Signal =
  | { type: "opened"; place: SessionPlace }
  | { type: "left" }
  | { type: "branched" }
  /** What goes on, where no event tells of it. */
  | { type: "live"; live: Partial<Live> }
  /** The dialog just before this signal has the number, and can be withdrawn by it. */
  | { type: "numbered" | "withdrawn"; dialog: number }
  // The rest come only from a terminal.
  | { type: "fate"; promptId: string; fate: Fate }
  | { type: "closed"; dialog: string }
  /** A key was pressed; Pi's state has changed with no event. */
  | { type: "typed" | "changed" };

const MODEL_FLAGS = ["--model", "--models", "--provider"];

const tell = ({ ui }: Pick<ExtensionContext, "ui">, signal: Signal) =>
  ui.setStatus(STATUS_SIGNAL, JSON.stringify(signal));

function storedModel({ sessionManager, modelRegistry }: ExtensionContext): Choices["model"] {
  const branch = sessionManager.getBranch();
  if (!branch.some(({ type }) => type === "message")) return undefined;
  let model: Choices["model"];
  for (const entry of branch) {
    if (entry.type === "model_change") model = { provider: entry.provider, id: entry.modelId };
    if (entry.type !== "message" || entry.message.role !== "assistant") continue;
    // An answer names the model that a virtual one chose.
    if (model && modelRegistry.find(model.provider, model.id)?.api === "pi-virtual") continue;
    model = { provider: entry.message.provider, id: entry.message.model };
  }
  return model;
}

/** Pi prefers `--model` to a session's own, and may choose before it knows that an extension's models can be used. */
async function restoreChoices(pi: ExtensionAPI, context: ExtensionContext, isStartup: boolean): Promise<void> {
  const given: Choices | undefined = JSON.parse(process.env[CHOICES_VARIABLE] ?? "null") ?? undefined;
  delete process.env[CHOICES_VARIABLE];
  const hasFlag = process.argv.some((arg) => MODEL_FLAGS.includes(arg));
  // The arguments of `serve` choose both its first session and its model.
  if (hasFlag && isStartup && !given) return;
  const { defaultProvider: provider, defaultModel: id, enabledModels } = pi.getSettings();
  const usual = !hasFlag && !enabledModels?.length && provider && id ? { provider, id } : undefined;
  const stored = context.sessionManager.getBranch().findLast((entry) => entry.type === "thinking_level_change");
  const wanted = given?.model ?? storedModel(context) ?? usual;
  await context.modelRegistry.refresh({ allowNetwork: false });
  const { model: current, modelRegistry } = context;
  if (wanted && (wanted.id !== current?.id || wanted.provider !== current.provider)) {
    const model = modelRegistry.find(wanted.provider, wanted.id);
    if (!model || !(await pi.setModel(model))) {
      const next = current && current.id !== "unknown" ? `${current.name} answers instead.` : "Choose another.";
      context.ui.notify(`The model ${wanted.provider}/${wanted.id} is not available. ${next}`, "warning");
    }
  }
  const level = given?.thinkingLevel ?? (storedModel(context) && stored?.thinkingLevel);
  if (level) pi.setThinkingLevel(level as NonNullable<Choices["thinkingLevel"]>);
}

/** Pi says nothing when an extension closes its own dialog. All extensions share this `ui`. */
function reportWithdrawals({ ui }: ExtensionContext): void {
  let count = 0;
  const watched =
    <Detail, Answer>(ask: (title: string, detail: Detail, options?: ExtensionUIDialogOptions) => Promise<Answer>) =>
    (title: string, detail: Detail, options?: ExtensionUIDialogOptions) => {
      const answer = ask(title, detail, options);
      if (options?.signal?.aborted !== false) return answer;
      const dialog = ++count;
      tell({ ui }, { type: "numbered", dialog });
      return answer.finally(() => tell({ ui }, { type: "withdrawn", dialog }));
    };
  Object.assign(ui, { select: watched(ui.select), confirm: watched(ui.confirm), input: watched(ui.input) });
}

/** Stores a prompt's id in its message, so that the file alone says whether the prompt arrived. */
function labelPrompts(pi: ExtensionAPI): void {
  let label = Promise.withResolvers<string>();
  pi.registerCommand(LABEL_COMMAND, { handler: async (promptId) => label.resolve(promptId) });
  pi.on("message_end", async ({ message }, { mode }) => {
    // A subagent that is given this extension has no server to wait for.
    if (message.role !== "user" || mode !== "rpc") return undefined;
    // The server has died. Its client will find no label and keep the prompt, so it must not be stored as well.
    const giveUp = () => process.exit(1);
    if (process.stdin.readableEnded) giveUp();
    process.stdin.once("end", giveUp);
    const promptId = await label.promise;
    process.stdin.off("end", giveUp);
    label = Promise.withResolvers();
    return promptId ? { message: { ...message, promptId } } : undefined;
  });
}

export default function serverHooks(pi: ExtensionAPI): void {
  labelPrompts(pi);
  pi.on("session_start", async ({ reason }, context) => {
    const { cwd, sessionManager } = context;
    reportWithdrawals(context);
    pi.events.on(JOBS_CHANNEL, (jobs) => tell(context, { type: "live", live: { jobs: jobs as RunningJob[] } }));
    if (reason === "reload") return;
    await restoreChoices(pi, context, reason === "startup");
    tell(context, {
      type: "opened",
      place: { id: sessionManager.getSessionId(), file: sessionManager.getSessionFile(), cwd },
    });
  });
  pi.on("session_shutdown", ({ reason }, context) => {
    if (reason !== "quit" && reason !== "reload") tell(context, { type: "left" });
    if (reason !== "fork") return;
    const model = context.model && { provider: context.model.provider, id: context.model.id };
    process.env[CHOICES_VARIABLE] = JSON.stringify({ model, thinkingLevel: pi.getThinkingLevel() });
  });
  pi.on("session_tree", (_event, context) => tell(context, { type: "branched" }));
  pi.on("session_before_switch", async ({ targetSessionFile }, { ui }) => {
    const objection = targetSessionFile && (await ui.input(SWITCH_SIGNAL, targetSessionFile));
    if (objection) ui.notify(objection, "error");
    return objection ? { cancel: true } : undefined;
  });
}

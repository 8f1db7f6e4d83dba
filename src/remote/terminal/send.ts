import type { Remote } from "../client/remote.ts";
import type { Item } from "../client/view.ts";
import { RUN_CUT_OFF, wordsOf } from "../client/wording.ts";
import { plainText } from "../plain-text.ts";
import { RECAP } from "../protocol/entries.ts";

/** Gathers the notices and messages that arrive, and declines dialogs, unless a terminal is there to answer them. */
function watch(remote: Remote): Item[] {
  let { items, epoch } = remote.view();
  const arrived: Item[] = [];
  let lastDialog = "";
  remote.subscribe(() => {
    const view = remote.view();
    const added = view.epoch === epoch ? view.items.slice(items.length) : [];
    ({ items, epoch } = view);
    arrived.push(...added);
    for (const item of added) {
      if (item.role === "notice" && item.level !== "info" && !item.crash) console.error(plainText(item.text));
    }
    const dialog = remote.nextDialog();
    if (!dialog || dialog.id === lastDialog) return;
    lastDialog = dialog.id;
    if (view.live.terminal) return console.error(`Waiting for an answer at the terminal: ${plainText(dialog.title)}`);
    console.error(`Cancelled a dialog, which only "pi-client connect" can answer: ${plainText(dialog.title)}`);
    remote.answer(dialog.id, { cancelled: true });
  });
  return arrived;
}

/** `replies` start after the prompt. Another prompt may have joined the run, or followed it. */
function printAnswer(replies: readonly Item[]): void {
  const answers = replies.filter((item) => item.role === "assistant");
  const next = replies.findIndex(({ role }) => role === "user");
  const own = replies.slice(0, next < 0 ? undefined : next).findLast((item) => item.role === "assistant");
  const answer = own?.stopReason === "stop" ? own : answers.at(-1);
  if (!answer) throw new Error("The run ended without an answer. Attach to see why.");
  if (answer.stopReason === "aborted") throw new Error("The run was stopped.");
  if (answer.stopReason === "error") throw new Error(answer.errorMessage ?? "The run failed.");
  console.log(plainText(wordsOf(answer.content)));
  if (answer.stopReason === "length") throw new Error(RUN_CUT_OFF);
}

function saidBy(item: Item): string[] {
  if (item.role === "notice" && item.level === "info") return [item.text];
  return item.role === "custom" && item.display && item.customType !== RECAP ? [wordsOf(item.content)] : [];
}

/** Sends one prompt and prints its answer. Resolves to the exit code. */
export async function sendPrompt(remote: Remote, message: string): Promise<number> {
  if (remote.nextDialog()) throw new Error('The session is waiting on a dialog. Answer it with "pi-client connect".');
  const { prompts } = remote;
  const wasRunning = remote.view().live.running;
  const arrived = watch(remote);
  const prompt = prompts.take(message);
  const accepted = await prompts.deliver(prompt, { type: "prompt", message, streamingBehavior: "followUp" });
  const { epoch } = await remote.until(() => prompts.endingOf(prompt) !== undefined);
  const isCommand = accepted?.disposition === "handled";
  // An extension's command may start a run of its own.
  const waits = !isCommand || (!wasRunning && (await remote.request({ type: "get_state" }))?.isStreaming);
  const answered = () => !isCommand || arrived.some(({ role }) => role === "assistant");
  const after = waits
    ? await remote.until((view) => !view.live.running && (answered() || view.connection !== "connected"))
    : undefined;
  const crash = arrived.find((item) => "crash" in item);
  if (crash?.role === "notice") throw new Error(crash.text);
  if (prompts.endingOf(prompt) === "returned")
    throw new Error("The session was stopped before the prompt's turn came.");
  for (const text of arrived.flatMap(saidBy)) (isCommand ? console.log : console.error)(plainText(text));
  if (isCommand) {
    if (!wasRunning && answered()) printAnswer(arrived);
    return arrived.some((item) => item.role === "notice" && item.level === "error") ? 1 : 0;
  }
  const items = after?.items ?? [];
  const at = items.findIndex((item) => "promptId" in item && item.promptId === prompt.id);
  // With its answer lost, a command cannot be told from a prompt that a compaction has since taken.
  const replies = at < 0 && !accepted ? [] : items.slice(at + 1);
  // A tool may end a run, but after a lost connection it is likelier that Pi died in one.
  const isCut =
    after?.epoch !== epoch && replies.findLast((item) => item.role === "assistant")?.stopReason === "toolUse";
  printAnswer(isCut ? [] : replies);
  return 0;
}

import type { Remote } from "../client/remote.ts";
import type { Item, View } from "../client/view.ts";
import { CUT_OFF, textOf } from "../client/wording.ts";
import { plainText } from "../plain-text.ts";

const lastAnswer = (items: readonly Item[]) => items.findLast((item) => item.role === "assistant");

/** Passes notices to stderr and declines dialogs, which nobody is there to answer. Returns whether one was an error. */
function watch(remote: Remote): () => boolean {
  const seen = new WeakSet<Item>(remote.view().items);
  let items = remote.view().items;
  let failed = false;
  remote.subscribe(() => {
    const view = remote.view();
    for (const item of view.items === items ? [] : view.items) {
      if (item.role !== "notice" || seen.has(item)) continue;
      seen.add(item);
      failed ||= item.level === "error";
      if (!item.crash) console.error(plainText(item.text));
    }
    items = view.items;
    const dialog = remote.nextDialog();
    if (!dialog) return;
    console.error(`Cancelled a dialog, which only "pi-client connect" can answer: ${plainText(dialog.title)}`);
    remote.answer(dialog.id, { cancelled: true });
  });
  return () => failed;
}

function answerIn(after: View, before: View): string {
  const crash = after.items.find((item) => "crash" in item);
  if (crash?.role === "notice") throw new Error(crash.text);
  const answer = lastAnswer(after.items);
  const isNew = answer && JSON.stringify(answer) !== JSON.stringify(lastAnswer(before.items));
  // A tool may end a run, but after a lost connection it is likelier that Pi died in one.
  if (!isNew || (answer.stopReason === "toolUse" && after.epoch !== before.epoch)) {
    throw new Error("The run ended without an answer. Attach to see why.");
  }
  if (answer.stopReason === "error" || answer.stopReason === "aborted") {
    throw new Error(answer.errorMessage ?? `The run ended: ${answer.stopReason}.`);
  }
  return textOf(answer.content);
}

/** Sends one prompt and prints its answer. Resolves to the exit code. */
export async function sendPrompt(remote: Remote, message: string): Promise<number> {
  const before = remote.view();
  if (remote.nextDialog()) throw new Error('The session is waiting on a dialog. Answer it with "pi-client connect".');
  const sawError = watch(remote);
  const accepted = await remote.request({ type: "prompt", message, streamingBehavior: "followUp" });
  // An extension took it, and no run starts.
  if (accepted?.disposition === "handled") return sawError() ? 1 : 0;
  const after = await remote.until((view) => !view.live.running);
  console.log(plainText(answerIn(after, before)));
  if (lastAnswer(after.items)?.stopReason === "length") throw new Error(CUT_OFF);
  return 0;
}

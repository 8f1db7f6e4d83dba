import type { RpcExtensionUIResponse } from "@earendil-works/pi-coding-agent";
import type { DialogFrame } from "../../protocol/frames.ts";
import { Rejection } from "../../protocol/rejection.ts";
import type { Signal } from "../pi/hooks.ts";

export const MAX_TIMER_MS = 2 ** 31 - 1;

/** An extension that asks again for as long as it is refused must not keep the server busy. */
const MAX_DECLINED = 100;

interface DialogsOptions {
  /** 0 for no limit but the dialog's own. */
  timeoutMs(): number;
  onClose(dialog: DialogFrame, answer: RpcExtensionUIResponse, expired: boolean): void;
}

function checkAnswer(dialog: DialogFrame, answer: RpcExtensionUIResponse): void {
  if ("cancelled" in answer) return;
  const field = dialog.method === "confirm" ? "confirmed" : "value";
  if (!(field in answer)) {
    throw new Rejection("INVALID_FRAME", `Answer a ${dialog.method} dialog with "${field}" or "cancelled".`);
  }
  if (dialog.method === "select" && "value" in answer && !dialog.options.includes(answer.value)) {
    throw new Rejection("INVALID_FRAME", '"value" must be one of the options of the dialog.');
  }
}

/** The dialogs that Pi waits on. Each closes exactly once. */
export function createDialogs({ timeoutMs, onClose }: DialogsOptions) {
  const open = new Map<string, { dialog: DialogFrame; timer: NodeJS.Timeout | undefined }>();

  /** As the hooks count them. */
  const numbered = new Map<number, string>();
  let latest = "";
  let declining: { isOver(): boolean; left: number } | undefined;

  function close(answer: RpcExtensionUIResponse, expired = false): void {
    const entry = open.get(answer.id);
    if (!entry) throw new Rejection("DIALOG_CLOSED", "That dialog is not open: it was answered or has expired.");
    checkAnswer(entry.dialog, answer);
    clearTimeout(entry.timer);
    open.delete(answer.id);
    onClose(entry.dialog, answer, expired);
  }

  const cancel = (id: string, expired?: boolean) =>
    close({ type: "extension_ui_response", id, cancelled: true }, expired);

  return {
    add(dialog: DialogFrame): void {
      latest = dialog.id;
      // Pi says nothing when a dialog's own time is up, so that is timed here too.
      const ms = Math.min(timeoutMs() || Infinity, ("timeout" in dialog && dialog.timeout) || Infinity);
      const timer = ms <= MAX_TIMER_MS ? setTimeout(() => cancel(dialog.id, true), ms).unref() : undefined;
      open.set(dialog.id, { dialog, timer });
      if (declining && !declining.isOver() && declining.left-- > 0) cancel(dialog.id);
    },
    onSignal(signal: Signal): void {
      if (signal.type === "numbered") numbered.set(signal.dialog, latest);
      if (signal.type === "closed" && open.has(signal.dialog)) cancel(signal.dialog);
      if (signal.type !== "withdrawn") return;
      const id = numbered.get(signal.dialog) ?? "";
      numbered.delete(signal.dialog);
      if (open.has(id)) cancel(id);
    },
    answer: (answer: RpcExtensionUIResponse) => close(answer),
    /** Also those that follow, until the work that asks them `isOver`. */
    cancelAll(isOver = () => true): void {
      declining = { isOver, left: MAX_DECLINED };
      for (const id of [...open.keys()]) cancel(id);
    },
  };
}

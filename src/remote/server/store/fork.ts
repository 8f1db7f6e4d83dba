import { dirname, join } from "node:path";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { writingOf } from "../../protocol/entries.ts";
import type { Writing } from "../../protocol/frames.ts";
import { Rejection } from "../../protocol/rejection.ts";
import type { SessionPlace } from "../pi/arguments.ts";
import { newEntry, writeSession } from "./session-file.ts";

/** Forks before the last entry of `branch`. Pi's own `fork` would take the Pi along, and so end its run. */
export function writeFork(from: SessionPlace | undefined, branch: SessionEntry[], id?: string): Writing {
  const prompt = branch.at(-1);
  if (!from?.file || prompt?.type !== "message" || prompt.message.role !== "user") {
    throw new Rejection("INVALID_COMMAND", "The session has stored no such prompt. Choose another.");
  }
  const entries = branch.slice(0, -1);
  const { model, thinkingLevel } = from;
  const add = (fields: Parameters<typeof newEntry>[1]) => entries.push(newEntry(entries.at(-1)?.id, fields));
  if (model) add({ type: "model_change", provider: model.provider, modelId: model.id });
  if (thinkingLevel) add({ type: "thinking_level_change", thinkingLevel });
  const file = join(dirname(from.file), `${new Date().toISOString().replace(/[:.]/g, "-")}_${id}.jsonl`);
  if (id) writeSession({ id, cwd: from.cwd, file }, entries, from.file);
  return writingOf(prompt.message);
}

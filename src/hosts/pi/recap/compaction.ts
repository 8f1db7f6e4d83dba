// Pi's summariser is sent the real history, which recaps may have let grow past the model's window.
import { convertToLlm, serializeConversation } from "@earendil-works/pi-coding-agent";
import { type PiMessage, recapOf } from "./steps.ts";

/** Code is dense, and a request that is too long fails. */
const CHARS_PER_TOKEN = 3;
const STEPS = 8;

/** The real history if that fits in `limit` tokens, or else with as little of its start recapped as makes it fit. */
export function fitForSummary(messages: PiMessage[], limit: number): PiMessage[] {
  let fitted = messages;
  for (let step = 1; step <= STEPS; step++) {
    if (serializeConversation(convertToLlm(fitted)).length <= limit * CHARS_PER_TOKEN) break;
    const from = (messages.length * step) / STEPS;
    const cut = messages.findIndex(({ role }, at) => at >= from && role === "assistant");
    fitted =
      cut === -1 ? [recapOf(messages).message] : [recapOf(messages.slice(0, cut)).message, ...messages.slice(cut)];
  }
  return fitted;
}

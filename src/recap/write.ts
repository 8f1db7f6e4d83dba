// The recap's text. More steps only add to its end, so a cache that works by prefixes keeps what was there.
import { CallLines } from "./call-line.ts";
import type { ContentPart, PastStep } from "./history.ts";
import { CallRecord } from "./record.ts";

const SPEAKERS = { user: "[User]", model: "[You]", host: "[Note]" };

const opening = (path: string) => `<recap>
This is the start of our conversation, shortened by the harness. What the user and you said is word for word. Each tool call is one line: "• tool subject → outcome @N". A call worked, and a command exited with 0, unless its line says otherwise. "…/name" is the path last given with that name, and "cd …" repeats the last cd.
Its exact arguments and result are from line N up to the next call's N in ${path}
Read or grep that file for what you saw then, rather than guess or run a command again. It shows files as they were: to edit one, read the file itself.
`;
const CLOSING = "</recap>\nThe conversation goes on in full from here.";

/** What stands in the place of `steps`, and what the file at `path` must hold. With no path, no file is named. */
export function writeRecap(steps: PastStep[], path?: string): { parts: ContentPart[]; record: CallRecord } {
  const [record, lines] = [new CallRecord(), new CallLines()];
  const parts: ContentPart[] = [];
  const add = (part: ContentPart) => {
    const last = parts.at(-1);
    if (part.type !== "text") parts.push(part);
    else if (last?.type === "text") last.text += `${part.text}\n`;
    else parts.push({ type: "text", text: `${part.text}\n` });
  };
  const say = (text: string) => add({ type: "text", text });

  say(path ? opening(path) : "<recap>");
  let speaker: PastStep["by"] | undefined;
  for (const { by, said, calls } of steps) {
    if (by !== speaker || by !== "model") say(SPEAKERS[by]);
    speaker = by;
    said.forEach(add);
    for (const call of calls) {
      say(`• ${lines.lineOf(call)}${path ? ` @${record.add(call)}` : ""}`);
      if (!call.instructs) continue;
      say("<instructions>");
      call.result?.forEach(add);
      say("</instructions>");
    }
  }
  say(CLOSING);
  return { parts, record };
}

// A real Pi session that is long enough for a recap.
import { readFileSync } from "node:fs";
import { fauxAssistantMessage, fauxText, fauxThinking, fauxToolCall } from "@earendil-works/pi-ai";
import { startPi, textOf } from "./pi-session.ts";

/** With no cache, a recap pays as soon as the session is not a short one. */
export const NO_CACHE = { cost: { input: 3, output: 15, cacheRead: 0, cacheWrite: 0 } };
export const FILLER = Array.from({ length: 120 }, (_, n) => `const filler${n} = compute(${n}, "item");\n`).join("");
export const reads = (count) => Array.from({ length: count }, () => ({ calls: [["read", { path: "filler.js" }]] }));

export const recapIn = (messages) =>
  messages.flatMap(({ role, content }) =>
    role === "user" && content[0]?.text?.startsWith("<recap>") ? [textOf(content)] : [],
  )[0];
export const fileOf = (recap) => /\S+calls\.txt/.exec(recap)[0];

/** The lines of the recap's file for the first call whose line holds `words`, and where they are. */
export function recordOf(recap, words) {
  const lines = recap.split("\n").filter((one) => one.startsWith("• "));
  const [first, next] = lines
    .slice(lines.findIndex((one) => one.includes(words)))
    .map((one) => Number(/@(\d+)$/.exec(one)[1]));
  const last = next ? next - 1 : readFileSync(fileOf(recap), "utf8").split("\n").length - 1;
  const text = readFileSync(fileOf(recap), "utf8")
    .split("\n")
    .slice(first - 1, last)
    .join("\n");
  return { text, place: `${fileOf(recap)}:${first}-${last}` };
}

/** As `startPi`. `play` answers a prompt with turns of `{ text?, thinking?, calls?, error? }`, and gives the last request. */
export async function startLong(options = {}) {
  const [notices, requests, summaries] = [[], [], []];
  const pi = await startPi({
    traits: NO_CACHE,
    bindings: { uiContext: { notify: (text) => notices.push(text) }, onError: ({ error }) => notices.push(error) },
    ...options,
    files: { "filler.js": FILLER, ...options.files },
  });
  let script = [];
  const respond = ({ messages }) => {
    pi.faux.appendResponses([respond]);
    if (JSON.stringify(messages[0]).includes("summarization assistant")) {
      summaries.push(textOf(messages.at(-1).content));
      return fauxAssistantMessage("A summary.");
    }
    requests.push(structuredClone(messages));
    const { text, thinking, calls = [], error } = script.shift() ?? { text: "Done." };
    if (error) return fauxAssistantMessage([], { stopReason: "error", errorMessage: error });
    const blocks = [
      thinking && fauxThinking(thinking),
      text && fauxText(text),
      ...calls.map((call) => fauxToolCall(...call)),
    ];
    return fauxAssistantMessage(blocks.filter(Boolean), { stopReason: calls.length > 0 ? "toolUse" : "stop" });
  };
  async function play(turns = [], prompt = "Go on.", promptOptions = {}) {
    script = [...turns];
    pi.faux.setResponses([respond]);
    await pi.session.prompt(prompt, promptOptions);
    return requests.at(-1);
  }
  const entries = (wanted) =>
    pi.session.sessionManager.getBranch().filter(({ type, customType }) => (customType ?? type) === wanted);
  return { ...pi, play, notices, requests, summaries, entries, marks: () => entries("hashline-recap") };
}

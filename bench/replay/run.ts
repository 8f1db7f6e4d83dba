// One replay of a session's shape through real Pi.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fauxAssistantMessage, getSystemMessageText } from "@earendil-works/pi-ai";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { startPi } from "../../test/support/pi-session.ts";
import { makeProject } from "../../test/support/project.ts";
import { chooseSide } from "../sides.ts";
import { tokensIn } from "../turns.ts";
import { CACHE_LIFE_S, PromptCache, pricesWith } from "./cache.ts";
import { ScriptedModel } from "./model.ts";
import { joined } from "./shape.ts";

const SUMMARY = "The work so far, in brief.\n".repeat(200);

/** No recorded command is ever run: this shell prints the recorded output, which it finds by the command's checksum. */
const SHELL = `#!/bin/sh
file="$(dirname "$0")/$(printf %s "$2" | cksum | tr -dc 0-9)"
cat "$file.out"
exit "$(cat "$file.exit")"
`;

function prepareCommands(folder, blocks, model) {
  for (const { id, name } of blocks) {
    if (name !== "bash") continue;
    const { given, output, exit } = model.actions.get(id);
    const file = join(folder, execFileSync("cksum", { input: given.command, encoding: "utf8" }).replace(/\D/g, ""));
    writeFileSync(`${file}.out`, output);
    writeFileSync(`${file}.exit`, String(exit));
  }
}

/**
 * Gives the `usages` of all requests, each with the `step` that it served, and what else a report needs.
 * Throws if a file ever differs from what the script meant it to hold.
 */
export async function replay(
  { files, steps },
  side,
  { cacheRead = 0.1, window = 200_000, margin = 40, sameLines } = {},
) {
  const model = new ScriptedModel(files, { isStock: side === "stock", margin, sameLines });
  const [cache, usages] = [new PromptCache(), []];
  const cwd = makeProject(Object.fromEntries([...files].map(([path, lines]) => [path, joined(lines)])));
  const folder = makeProject();
  writeFileSync(join(folder, "sh"), SHELL, { mode: 0o700 });

  const provider = (api) => {
    api.registerTool({
      name: "other",
      label: "other",
      description: "Any other tool.",
      parameters: { type: "object", properties: {} },
      execute: async (id) => ({ content: model.actions.get(id).content, isError: model.actions.get(id).isError }),
    });
    api.on("message_end", ({ message }) => {
      if (message.role !== "assistant" || message.stopReason === "aborted") return undefined;
      const { step, ...usage } = usages.at(-1);
      return { message: { ...message, usage: { ...message.usage, ...usage } } };
    });
  };
  const notices = [];
  const pi = await startPi({
    cwd,
    ...chooseSide(side),
    extensions: [provider],
    settings: { compaction: { enabled: true }, retry: { enabled: false }, shellPath: join(folder, "sh") },
    traits: { cost: pricesWith(cacheRead), contextWindow: window, promptCache: { short: CACHE_LIFE_S } },
    sessionManager: SessionManager.create(cwd, folder),
    bindings: { uiContext: { notify: (text) => notices.push(text) }, onError: ({ error }) => notices.push(error) },
  });

  let [at, playing, touched, fault] = [0, undefined, [], undefined];
  // The session's own pauses decide when the cache expires.
  const realNow = Date.now;
  let pauses = 0;
  Date.now = () => realNow() + pauses;
  function begin() {
    const before = steps.slice(0, at).findLast(({ said }) => said);
    pauses += Math.max(0, steps[at].at - (before?.at ?? steps[at].at));
  }

  /** Takes in the results of the last reply. Gives the next reply of the same step, if it needs one. */
  function goOn(messages) {
    const failed = model.see(messages);
    for (const path of touched)
      if (readFileSync(join(cwd, path), "utf8") !== joined(model.files.get(path)))
        throw new Error(`Wrong bytes in ${path} at step ${at}.`);
    return playing?.next(failed).value;
  }

  function respond({ messages }) {
    if (getSystemMessageText(messages[0]).includes("summarization assistant")) {
      const reply = fauxAssistantMessage(SUMMARY);
      usages.push({ step: at, input: tokensIn(messages.at(-1)), cacheRead: 0, cacheWrite: 0, output: tokensIn(reply) });
      return reply;
    }
    let blocks = goOn(messages);
    if (!blocks) {
      playing = undefined;
      // Here the user interrupted, or the session ends.
      if (!steps[at]?.said) return fauxAssistantMessage([], { stopReason: "aborted" });
      playing = model.play(steps[at++]);
      blocks = playing.next().value;
    }
    prepareCommands(folder, blocks, model);
    const calls = blocks.filter(({ type }) => type === "toolCall");
    touched = calls.flatMap(({ name, arguments: { path } }) =>
      name === "edit" || (name === "write" && model.files.has(path)) ? [path] : [],
    );
    const reply = fauxAssistantMessage(blocks, { stopReason: calls.length > 0 ? "toolUse" : "stop" });
    usages.push({ step: at, ...cache.usageOf(messages, reply, Date.now()) });
    if (calls.length > 0 && steps[at]?.said) begin();
    return reply;
  }
  const guarded = (context) => {
    pi.faux.appendResponses([guarded]);
    try {
      return respond(context);
    } catch (error) {
      fault ??= error;
      throw error;
    }
  };
  pi.faux.setResponses([guarded]);

  try {
    while (at < steps.length && !fault) {
      const { message } = steps[at];
      if (message) at++;
      if (message && (message.role !== "user" || !steps[at]?.said)) {
        pi.session.sessionManager.appendMessage({ ...message, timestamp: Date.now() });
        continue;
      }
      const parts = typeof message?.content === "object" ? message.content : [{ text: message?.content ?? "Go on." }];
      const [text, images] = [parts.map((part) => part.text ?? "").join(""), parts.filter(({ data }) => data)];
      begin();
      await pi.session.prompt(text, { images, expandPromptTemplates: false });
    }
    if (fault || notices.length > 0) throw fault ?? new Error(notices[0]);
    if (side !== "stock") await pi.session.prompt("/hashline");
    const entries = pi.session.sessionManager.getEntries();
    return {
      usages,
      ...model.extra,
      recaps: entries.filter(({ customType }) => customType === "hashline-recap").length,
      compactions: entries.filter(({ type }) => type === "compaction").length,
      stored: statSync(pi.session.sessionFile).size,
      status: notices[0],
    };
  } finally {
    Date.now = realNow;
    pi.session.dispose();
    chooseSide("hashed");
    for (const path of [cwd, folder]) rmSync(path, { recursive: true });
  }
}

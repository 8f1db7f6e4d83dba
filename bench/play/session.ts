// The background process of bench:play: a real Pi whose provider waits for the player's next reply.
import { once } from "node:events";
import { appendFileSync, renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { json } from "node:stream/consumers";
import { fauxAssistantMessage, fauxText, fauxToolCall } from "@earendil-works/pi-ai";
import { startPi } from "../../test/support/pi-session.ts";
import { declarationsIn } from "../../test/support/provider-view.ts";
import { chooseSide } from "../sides.ts";
import { isolate } from "../support.ts";
import { countRecapTurn, countTurn, newMessages } from "../turns.ts";
import { filesOf, readRecord } from "./store.ts";

const IDLE_MS = Number(process.env.PLAY_IDLE_MS) || 3_600_000;

const [id] = process.argv.slice(2);
const files = filesOf(id);
const record = readRecord(id);

function save() {
  writeFileSync(`${files.record}.new`, JSON.stringify(record));
  renameSync(`${files.record}.new`, files.record);
}

function viewOf(message) {
  const { role, content, toolName, isError } = message;
  if (role === "system") {
    const { prompt, tools } = declarationsIn([message]);
    return [`=== system ===\n${prompt}`, "=== tools ===", ...tools.map((tool) => JSON.stringify(tool))].join("\n");
  }
  const viewOfBlock = ({ text, name, arguments: given, mimeType }) =>
    text ?? (name ? `${name} ${JSON.stringify(given)}` : `[${mimeType}]`);
  const blocks = typeof content === "string" ? [content] : content.map(viewOfBlock);
  return [`=== ${toolName ?? role}${isError ? " (error)" : ""} ===`, ...blocks].join("\n");
}

/** What the player is to see next. */
let view = Promise.withResolvers();
/** Set while Pi waits for the player. */
let takeReply;

async function respond({ messages }) {
  const news = newMessages(messages);
  const shown = news.map(viewOf).join("\n");
  record.failed += news.filter(({ isError }) => isError).length;
  appendFileSync(files.transcript, `${shown}\n`);
  const recaps = pi.session.sessionManager.getBranch().filter(({ customType }) => customType === "hashline-recap");
  const isRecap = recaps.length > record.turns.filter((turn) => turn.isRecap).length;
  if (isRecap) {
    writeFileSync(files.request, `${messages.map(viewOf).join("\n")}\n`);
    appendFileSync(files.transcript, `\n##### ${recaps.at(-1).data.line} #####\n`);
  }
  view.resolve(
    isRecap ? `RECAP ${recaps.length}. A fresh player goes on from the whole request, in ${files.request}` : shown,
  );
  const { text, calls } = await new Promise((resolve) => {
    takeReply = resolve;
  });

  const blocks = [...(text ? [fauxText(text)] : []), ...calls.map((call) => fauxToolCall(call.name, call.arguments))];
  const reply = fauxAssistantMessage(blocks, { stopReason: calls.length > 0 ? "toolUse" : "stop" });
  record.turns.push((isRecap ? countRecapTurn : countTurn)(messages, reply));
  record.calls += calls.length;
  save();
  const written = [text, ...calls.map((call) => `${call.name} ${JSON.stringify(call.arguments)}`)].filter(Boolean);
  appendFileSync(files.transcript, `\n##### reply ${record.turns.length} #####\n${written.join("\n")}\n\n`);
  pi.faux.appendResponses([respond]);
  return reply;
}

async function answer({ reply }) {
  idle.refresh();
  if (reply && !takeReply) return { error: `The calls of the last reply still run. Wait for them with: last ${id}` };
  if (reply) {
    view = Promise.withResolvers();
    takeReply(reply);
    takeReply = undefined;
  }
  return { view: await view.promise };
}

function end(how) {
  record.ended = how;
  save();
  view.resolve(`Session ${id} has ended (${how}).`);
  // Aborting stops a command that still runs.
  pi.session.abort();
  server.close(() => process.exit());
}

isolate();
const cost = { input: 1, output: 5, cacheRead: record.cacheRead, cacheWrite: 1.25 };
const pi = await startPi({ cwd: record.cwd, traits: { cost }, ...chooseSide(record.tools) });
const idle = setTimeout(end, IDLE_MS, "idle");
const server = createServer({ allowHalfOpen: true }, (socket) => {
  // A player that gave up waiting can ask again.
  socket.on("error", () => {});
  json(socket.iterator({ destroyOnReturn: false }))
    .then(answer)
    .catch((error) => ({ error: error.message }))
    .then((result) => socket.end(JSON.stringify(result)));
});
await once(server.listen(files.socket), "listening");
process.disconnect();

pi.faux.setResponses([respond]);
for (const prompt of record.task.split(/\r?\n=====\r?\n/))
  if (!record.ended) await pi.session.prompt(prompt, { expandPromptTemplates: false });
if (!record.ended) end(pi.session.messages.at(-1).errorMessage ?? "done");

// How long deciding on a recap, building it and writing its file hold up Pi's next request.
import { fauxAssistantMessage, fauxText, fauxToolCall } from "@earendil-works/pi-ai";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { NO_CACHE, recapIn, startLong } from "../test/support/long-session.ts";
import { makeProject } from "../test/support/project.ts";
import { median, printTable, sourceLines } from "./support.ts";

const [MESSAGES, ROUNDS] = [2000, 7];

function seed(manager) {
  manager.appendMessage({ role: "user", content: "Work.", timestamp: 0 });
  for (let n = 0; n < MESSAGES / 2; n++) {
    const call = fauxToolCall("write", { path: `src/file${n % 50}.ts`, content: sourceLines(20) });
    manager.appendMessage(fauxAssistantMessage([fauxText("I go on with the next file."), call]));
    const content = [{ type: "text", text: `${n}\n${sourceLines(60)}` }];
    manager.appendMessage({ role: "toolResult", toolCallId: call.id, toolName: "write", content, isError: false });
  }
}

async function round() {
  const cwd = makeProject();
  const sessionManager = SessionManager.inMemory(cwd);
  seed(sessionManager);
  const spans = [];
  // Our hook runs between these two.
  const clock = (api) => {
    api.on("context", () => void spans.push(performance.now()));
    api.on("context_with_system", () => void spans.push(performance.now() - spans.pop()));
  };
  const pi = await startLong({ cwd, sessionManager, extensions: [clock], traits: NO_CACHE });
  if (!recapIn(await pi.play())) throw new Error("There was no recap.");
  await pi.play();
  await pi.play(Array(20).fill({ calls: [["write", { path: "a.ts", content: sourceLines(1000) }]] }));
  const start = performance.now();
  structuredClone(pi.session.messages);
  const copy = performance.now() - start;
  const isRecap = pi.requests.map((request, at) => at > 0 && recapIn(request) !== recapIn(pi.requests[at - 1]));
  if (!isRecap.includes(true)) throw new Error("There was no later recap.");
  return { first: spans[0], later: spans[isRecap.indexOf(true)], between: spans[1], copy };
}

export async function recapStall() {
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await round());
  const ms = (field) => median(rounds.map((one) => one[field]));
  const measures = {
    "The first recap after a resume, with loading our code": "first",
    "A later recap": "later",
    "A request between two recaps": "between",
    "For scale: the copy of the history that Pi makes for each request": "copy",
  };
  printTable(
    `A recap of ${MESSAGES} messages`,
    ["Step", "ms"],
    Object.entries(measures).map(([name, field]) => [name, ms(field)]),
  );
}

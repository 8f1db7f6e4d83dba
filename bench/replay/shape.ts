// A stored Pi session as steps that any set of tools can take, in a project rebuilt from what the session showed of it.
import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { migrateSessionEntries, parseSessionEntries } from "@earendil-works/pi-coding-agent";
import { textOf } from "../../test/support/pi-session.ts";

const FOOTER = /\n\n\[(?:Showing lines|\d+ more lines)[^\n]*\]$/;
const linesIn = (text) => text.replaceAll("\r", "").replace(/\n$/, "").split("\n");
export const joined = (lines) => lines.map(({ text }) => `${text ?? ""}\n`).join("");

function messagesOf(path) {
  const entries = parseSessionEntries(readFileSync(path, "utf8"));
  if (entries[0]?.type !== "session") throw new Error(`${path} is not a stored Pi session.`);
  migrateSessionEntries(entries);
  const byId = new Map(entries.slice(1).map((entry) => [entry.id, entry]));
  const branch = [];
  for (let entry = entries.at(-1); entry; entry = byId.get(entry.parentId)) branch.push(entry);
  const messages = branch
    .reverse()
    .flatMap(({ type, message, content }) =>
      type === "custom_message" ? [{ role: "user", content }] : (message ?? []),
    );
  return { cwd: entries[0].cwd, messages };
}

/**
 * A line is an object, so that it can be followed through edits. It has no text until the session first shows that
 * place, and then counts as having had it from the start. So nothing but the session's own edits changes a file.
 */
class Project {
  /** By path, as at the start. */
  initial = new Map();
  #files = new Map();

  #linesUpTo(path, count) {
    if (!this.#files.has(path)) this.initial.set(path, []);
    const lines = this.#files.get(path) ?? [];
    this.#files.set(path, lines);
    while (lines.length < count && this.initial.has(path) && !lines.isWritten) {
      const line = {};
      lines.push(line);
      this.initial.get(path).push(line);
    }
    return lines;
  }

  read(path, offset, shown) {
    const texts = linesIn(shown.replace(FOOTER, ""));
    const lines = this.#linesUpTo(path, offset - 1 + texts.length);
    const start = Math.max(0, Math.min(offset - 1, lines.length - texts.length));
    const range = lines.slice(start, start + texts.length);
    for (const [at, line] of range.entries()) line.text ??= texts[at];
    return { kind: "read", path, offset: start + 1, limit: range.length };
  }

  write(path, content) {
    const lines = linesIn(content).map((text) => ({ text }));
    this.#files.set(path, Object.assign([...lines], { isWritten: true }));
    return { kind: "write", path, lines };
  }

  /** Text that is not there, since a command changed the file, is stood in for by as many lines at the same place. */
  edit(path, pairs, nearLine) {
    const changes = [];
    for (const pair of pairs) {
      const [oldText, newText] = [pair.oldText.replaceAll("\r", ""), pair.newText.replaceAll("\r", "")];
      const old = linesIn(oldText);
      const whole = joined(this.#linesUpTo(path, 0));
      const found = whole.indexOf(oldText);
      const lines = this.#linesUpTo(path, found === -1 ? nearLine - 1 + old.length : 0);
      const start =
        found === -1
          ? Math.max(0, Math.min(nearLine - 1, lines.length - old.length))
          : whole.slice(0, found).split("\n").length - 1;
      const span = lines.slice(start, start + old.length);
      nearLine = start + old.length + 2;
      if (span.length === 0 || changes.some((change) => change.span.some((line) => span.includes(line)))) continue;
      for (const [at, line] of span.entries()) line.text ??= old[at];
      const after = found === -1 ? newText : joined(span).replace(oldText, () => newText);
      const texts = after === "" ? [] : linesIn(after);
      let [head, tail] = [0, 0];
      const most = Math.min(span.length, texts.length);
      while (head < most && span[head].text === texts[head]) head++;
      while (head + tail < most && span.at(-1 - tail).text === texts.at(-1 - tail)) tail++;
      const removed = span.slice(head, span.length - tail);
      const added = texts.slice(head, texts.length - tail).map((text) => ({ text }));
      const isAsRecorded =
        found !== -1 && joined(span).replace(oldText, () => newText) === joined(texts.map((text) => ({ text })));
      if (removed.length + added.length > 0)
        changes.push({ span, head, removed, added, pair: isAsRecorded ? { oldText, newText } : undefined });
    }
    applyChanges(this.#files.get(path) ?? [], changes);
    return changes.length > 0 ? { kind: "edit", path, changes } : undefined;
  }
}

export function applyChanges(lines, changes) {
  for (const { span, head, removed, added } of changes)
    lines.splice(lines.indexOf(span[0]) + head, removed.length, ...added);
}

/** Reads, edits and writes are done for real. Any other call, and one that failed, gets its recorded result. */
function actionOf({ name, arguments: given }, result, project, cwd) {
  const text = textOf(result.content);
  if (name === "bash" && typeof given.command === "string") {
    const exit = Number(/\n*Command exited with code (\d+)$/.exec(text)?.[1] ?? result.isError ?? 0);
    return { kind: "bash", given, output: text.replace(/\n*Command exited with code \d+$/, ""), exit };
  }
  const recorded = { kind: "other", given, content: result.content, isError: result.isError };
  if (result.isError || typeof given.path !== "string" || result.content.some(({ type }) => type !== "text"))
    return recorded;
  // Whatever the session names, the file is inside the project.
  const parts = posix.relative(cwd, posix.resolve(cwd, given.path)).split("/");
  const path = parts.map((part) => part.replace(/^\.\.$|^$|[^\w.-]/g, "_")).join("/");
  if (name === "read")
    return {
      ...project.read(path, Math.max(1, Number(given.offset) || 1), text),
      isWhole: !given.offset && !given.limit,
    };
  if (name === "write" && typeof given.content === "string") return project.write(path, given.content);
  const pairs = Array.isArray(given.edits) ? given.edits : [given];
  if (name !== "edit" || !pairs.every(({ oldText, newText }) => oldText && typeof newText === "string"))
    return recorded;
  const nearLine = Number(/^[-+] *(\d+)/m.exec(result.details?.diff ?? "")?.[1] ?? 1);
  return project.edit(path, pairs, nearLine) ?? recorded;
}

/** Gives `files`, each a list of lines, and `steps`: `{ message }` of the user's, or a reply `{ said, actions, at }`. */
export function shapeOf(path) {
  const { cwd, messages } = messagesOf(path);
  const results = new Map(messages.filter(({ role }) => role === "toolResult").map((one) => [one.toolCallId, one]));
  const project = new Project();
  const steps = messages.flatMap((message) => {
    const { role, content, stopReason, timestamp } = message;
    if (role === "user" || role === "bashExecution") return [{ message }];
    if (role !== "assistant" || stopReason === "aborted" || stopReason === "error") return [];
    const calls = content.filter(({ type, id }) => type === "toolCall" && results.has(id));
    const said = content.flatMap(({ type, text, thinking }) =>
      type === "toolCall" ? [] : [type === "text" ? { type, text } : { type, thinking }],
    );
    return [{ said, at: timestamp, actions: calls.map((call) => actionOf(call, results.get(call.id), project, cwd)) }];
  });
  for (const lines of project.initial.values())
    for (const [at, line] of lines.entries()) line.text ??= `// Line ${at + 1} was never shown.`;
  return { files: project.initial, steps };
}

// The scripted model of a replay. It edits only lines that stand in its present request, and reads the others first.
import { fauxToolCall } from "@earendil-works/pi-ai";
import { textOf } from "../../test/support/pi-session.ts";
import { shownRows } from "../../test/support/shown-rows.ts";
import { applyChanges, joined } from "./shape.ts";

const MAX_TRIES = 4;

/** Stock Pi counts occurrences with no regard to trailing space. */
const trimmed = (text) => text.replace(/[ \t]+$/gm, "");
const isUnique = (part, whole) => trimmed(whole).split(trimmed(part)).length === 2;

/** Each change as unique old text and its new text. Changes that then touch become one. */
function pairsOf(changes, lines) {
  const whole = joined(lines);
  const spans = changes.map((change) => {
    let start = lines.indexOf(change.span[0]);
    let end = start + change.span.length;
    if (change.pair && isUnique(change.pair.oldText, whole))
      return { start, end, changes: [change], pair: change.pair };
    while (!isUnique(joined(lines.slice(start, end)), whole) && end - start < lines.length)
      [start, end] = [Math.max(0, start - 1), Math.min(lines.length, end + 1)];
    return { start, end, changes: [change] };
  });
  const merged = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (!last || span.start >= last.end) merged.push(span);
    else
      Object.assign(last, {
        end: Math.max(last.end, span.end),
        changes: [...last.changes, ...span.changes],
        pair: undefined,
      });
  }
  return merged.map(({ start, end, changes: own, pair }) => {
    const part = lines.slice(start, end);
    const oldText = joined(part);
    applyChanges(part, own);
    return pair ?? { oldText, newText: joined(part) };
  });
}

export class ScriptedModel {
  /** By path, as they must be on disk. */
  files;
  /** Requests that the stored session did not have, by their cause. */
  extra = { reads: 0, retries: 0 };
  /** By call id. */
  actions = new Map();
  #isStock;
  #margin;
  #takesMaps;
  /** For each line, the calls that gave or wrote it, each with its anchor if it had one. */
  #sightings = new Map();
  #request = [];
  #inContext = new Set();

  /**
   * A read that it is made to pay for takes `margin` lines on both sides of the edit. With `sameLines` it asks for
   * every line that the stored session was given, where our `read` would answer a large file with its start and a map.
   */
  constructor(files, { isStock, margin, sameLines }) {
    this.files = new Map([...files].map(([path, lines]) => [path, [...lines]]));
    this.#isStock = isStock;
    this.#margin = margin;
    this.#takesMaps = !isStock && !sameLines;
  }

  /** Takes in a request. Gives the actions of the last reply that did not work. */
  see(messages) {
    this.#request = messages;
    this.#inContext = new Set(messages.map(({ toolCallId }) => toolCallId));
    const news = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
    return news.flatMap((result) => (result.role === "toolResult" ? this.#learn(result) : []));
  }

  /** The replies that take one step. Each `yield` is answered with what `see` gave. */
  *play({ said, actions }) {
    let pending = actions;
    for (let tries = 0; tries === 0 || pending.length > 0; tries++) {
      if (tries === MAX_TRIES) throw new Error(`A call keeps failing: ${pending[0].refusal}`);
      if (tries > 0) this.extra.retries++;
      const { reads } = this.#plan(pending);
      if (reads.length > 0) {
        this.extra.reads++;
        yield reads.map((read) =>
          this.#call(read, "read", { path: read.path, offset: read.offset, limit: read.limit }),
        );
      }
      const calls = this.#plan(pending).calls.map(([action, name, given]) => this.#call(action, name, given));
      pending = yield [...(tries === 0 ? said : []), ...calls];
    }
  }

  #call(action, name, given) {
    const id = `call_${this.actions.size}`;
    this.actions.set(id, action);
    return fauxToolCall(name, given, { id });
  }

  #note(line, id, anchor) {
    this.#sightings.set(line, [...(this.#sightings.get(line) ?? []), { id, anchor }]);
  }

  #learn({ toolCallId: id, content, isError }) {
    const action = this.actions.get(id);
    const { kind, path } = action;
    const text = textOf(content);
    if (kind === "other") return [];
    if (kind === "bash") return text.startsWith("Not run:") ? [action] : [];
    if (!isError && kind === "write") this.files.set(path, [...action.lines]);
    const lines = this.files.get(path);
    if (!isError && kind === "edit") applyChanges(lines, action.changes);
    const written = action.lines ?? action.changes?.flatMap(({ added }) => added) ?? [];
    const read =
      kind === "read" && this.#isStock ? lines.slice(action.offset - 1, action.offset - 1 + action.limit) : [];
    if (!isError) for (const line of [...written, ...read]) this.#note(line, id);
    if (!this.#isStock)
      for (const { line, anchor } of shownRows(text)) if (lines?.[line - 1]) this.#note(lines[line - 1], id, anchor);
    return isError ? [{ ...action, refusal: text }] : [];
  }

  #seen = (line) => (this.#sightings.get(line) ?? []).filter(({ id }) => this.#inContext.has(id));
  #anchorOf = (line) => this.#seen(line).findLast(({ anchor }) => anchor)?.anchor;
  #isPrinted = ({ text }) =>
    this.#request.some(({ toolName, content }) => toolName === "bash" && textOf(content).includes(text.trim()));

  /** The change by anchors, if the request has one for each line that it removes. */
  #anchored({ span, head, removed, added }, lines) {
    const at = lines.indexOf(span[0]) + head;
    const anchors = (removed.length > 0 ? removed : [lines[at - 1]]).map(this.#anchorOf);
    if (!anchors.every(Boolean)) return undefined;
    const new_text = added.at(-1)?.text ? joined(added).slice(0, -1) : joined(added);
    if (removed.length === 0) return { insert_after: { anchor: anchors[0], new_text } };
    if (removed.length === 1) return { set_line: { anchor: anchors[0], new_text } };
    return { replace_lines: { start_anchor: anchors[0], end_anchor: anchors.at(-1), new_text } };
  }

  #plan(actions) {
    const [reads, drafts, ownLines] = [[], new Map(), new Set()];
    const isKnown = (line) => ownLines.has(line) || this.#seen(line).length > 0 || this.#isPrinted(line);
    const calls = actions.map((action) => {
      const { kind, path, offset, limit, changes } = action;
      if (kind === "bash" || kind === "other") return [action, kind, action.given];
      if (kind === "read")
        return [action, kind, action.isWhole && this.#takesMaps ? { path } : { path, offset, limit }];
      if (kind === "write") {
        drafts.set(path, [...action.lines]);
        for (const line of action.lines) ownLines.add(line);
        return [action, kind, action.refusal ? { path, retry: true } : { path, content: joined(action.lines) }];
      }
      const lines = drafts.get(path) ?? [...this.files.get(path)];
      const operations = changes.map((change) => this.#anchored(change, lines));
      const unknown = changes.filter(({ span }, at) => !operations[at] && !span.every(isKnown));
      const present = this.files.get(path) ?? [];
      for (const { span } of unknown) {
        const start = Math.max(0, present.indexOf(span.find((line) => !ownLines.has(line))) - this.#margin);
        const end = Math.min(present.length, start + span.length + 2 * this.#margin);
        const other = reads.find(
          (read) => read.path === path && start >= read.offset - 1 && start < read.offset + read.limit,
        );
        if (other) other.limit = Math.max(other.limit, end + 1 - other.offset);
        else reads.push({ kind: "read", path, offset: start + 1, limit: end - start });
      }
      const asText = () =>
        pairsOf(changes, lines).map((pair) =>
          this.#isStock ? pair : { replace: { old_text: pair.oldText, new_text: pair.newText } },
        );
      const edits = operations.every(Boolean) ? operations : asText();
      applyChanges(lines, changes);
      drafts.set(path, lines);
      for (const line of changes.flatMap(({ added }) => added)) ownLines.add(line);
      return [action, kind, { path, edits }];
    });
    return { reads, calls };
  }
}

// Keeps the true file, sends calls to the product, and judges what they did. It shares no code with the product.
import { shownRows } from "../support/shown-rows.ts";
import { textOf } from "./code.ts";
import { meaningsIn } from "./meaning.ts";
import { asArgument, expectedOf, usesOf } from "./operations.ts";
import { undoneFiles } from "./undo.ts";

export const PATH = "code.txt";

export const emptyTally = () => ({
  edits: 0,
  applied: 0,
  safe: 0,
  safeRefused: 0,
  /** Those of `safeRefused` that used an anchor with two meanings. */
  twoMeanings: 0,
  /** Those of the rest whose lines a write had shifted. */
  rewritten: 0,
  /** Edits over MCP that went ahead in a sense given by an earlier result of their own reply. */
  blind: 0,
  undone: 0,
  wrong: [],
});

/** Ends a trial: the oracle no longer knows the file. `cause` says what went wrong, if anything did. */
export class Parted extends Error {}
const wrong = (cause) => new Parted("", { cause });

/** A call is `{ name, args }`, `{ operations, doom? }`, `{ written: { lines, moved? } }` or `{ undo: true }`. */
function asCall({ name, args, operations, doom, written, undo }) {
  if (written) return ["write", { path: PATH, content: textOf(written.lines) }];
  if (undo) return ["edit", { path: PATH, edits: [{ undo: true }] }];
  if (!operations) return [name, { path: PATH, ...args }];
  const edits = operations.map(asArgument);
  return ["edit", { path: PATH, edits: doom ? edits.toSpliced(doom.at, 0, ...doom.items) : edits }];
}

export class Oracle {
  /** The results that held rows, as the model got them. */
  views = [];
  /** Changes that can be taken back, the latest last. */
  changes = [];
  time = 0;

  constructor({ workspace, host, lines, tally, log }) {
    Object.assign(this, { workspace, host, lines, tally, log });
    this.log?.(`--- the file\n${textOf(lines)}`);
  }

  changeOutside({ lines }) {
    this.time++;
    for (const [at, line] of lines.entries()) if (this.lines[at] !== line) line.disturbedAt = this.time;
    this.log?.(`--- outside: ${describeChange(this.lines, lines)}`);
    this.lines = lines;
    this.workspace.put({ [PATH]: textOf(lines) });
  }

  async resume() {
    this.log?.("--- resume");
    await this.workspace.resume();
  }

  viewOf(kind, shown) {
    const view = { kind, time: ++this.time, lines: this.lines };
    view.rows = shown.map(({ line: number, anchor, content }) => {
      const line = this.lines[number - 1];
      if (line?.text !== content) throw wrong(`row ${number} is not the line that should be there`);
      return { number, anchor, line, view };
    });
    return view;
  }

  /** What the anchors of a call that is written now would mean. */
  meanings(writtenAt = this.time) {
    return meaningsIn({ views: this.views, lines: this.lines, writtenAt, host: this.host });
  }

  async reply(calls) {
    const writtenAt = this.time;
    const sent = calls.map(asCall);
    const results = await this.workspace.reply(sent);
    for (const [at, result] of results.entries()) {
      this.log?.(`${at === 0 ? "--- reply" : "+++ and"}: ${JSON.stringify(sent[at])}\n${result.text}`);
      this.#judge(calls[at], result, this.meanings(writtenAt));
      const view = this.viewOf(result.isError ? "refusal" : sent[at][0], shownRows(result.text));
      if (view.rows.length > 0) this.views.push(view);
    }
    this.#compare();
  }

  /** Gives the rows of the value, which the model never sees. A script means the very rows that it was given. */
  async script(call) {
    const sent = asCall(call);
    const result = await this.workspace.script(...sent);
    this.log?.(`--- script: ${JSON.stringify(sent)}\n${result.text}`);
    this.#judge(call, result, meaningsIn({ views: [], lines: this.lines }));
    this.#compare();
    const given = (call.name && (result.value.lines ?? result.value.records)) || [];
    const shown = given.map(({ line, anchor, raw }) => ({ line, anchor, content: raw }));
    return this.viewOf("script", shown).rows;
  }

  #compare() {
    if (this.workspace.content(PATH) !== textOf(this.lines)) throw wrong("the file is not as it should be");
  }

  #judge(call, { isError, value, text }, meanings) {
    // An edit of the same reply may have shortened the file.
    const lookFailed = isError && call.name && !(call.args?.offset > this.lines.length);
    if (value?.error?.code === "internal-error" || lookFailed) throw wrong(`the call failed: ${text}`);
    if (call.operations) this.#judgeEdit(call, { isError, value }, meanings);
    else if (isError) return;
    else if (call.written) this.#change({ ...call.written, isWrite: true });
    else if (call.undo) this.#judgeUndo(value);
  }

  #judgeEdit({ operations, doom, unshown }, { isError, value }, meanings) {
    const { tally } = this;
    const expected = expectedOf(operations, this.lines, meanings);
    if (expected.overlaps && !isError) throw new Parted();
    const isSafe = expected.safe && !doom && !unshown;
    tally.edits++;
    if (isSafe) tally.safe++;
    if (isSafe && isError) {
      tally.safeRefused++;
      if (operations.flatMap(usesOf).some(meanings.hasRival)) tally.twoMeanings++;
      else if (expected.rewritten) tally.rewritten++;
      else this.log?.("!!! refused, though safe and with one meaning");
    }
    if (isError || value.noop) return;
    this.log?.(
      `(meant: ${operations.flatMap(usesOf).map((use) => this.lines.indexOf(meanings.resolve(use).line) + 1 || "gone")})`,
    );
    if (doom || !expected.lines) throw wrong("an edit went ahead that had to be refused");
    tally.applied++;
    if (expected.blind) tally.blind++;
    this.#change(expected);
  }

  /** An undo is the last call of its reply, so the file on disk is what it left. */
  #judgeUndo({ noop }) {
    const change = this.changes.pop();
    if (!change && noop) return;
    const content = this.workspace.content(PATH);
    const lines = change && undoneFiles(change, this.lines).find((file) => textOf(file) === content);
    // An outside change has removed our lines already. Nothing was written, so nothing landed.
    if (!lines && noop && content === textOf(this.lines)) throw new Parted();
    if (!lines) throw wrong("an undo took back something else than our last change");
    this.tally.undone++;
    this.#become(lines, change.isWrite);
  }

  #change({ lines, moved, isWrite }) {
    if (textOf(lines) === textOf(this.lines)) return;
    this.changes.push({ before: this.lines, after: lines, moved, isWrite });
    this.log?.(`(in truth: ${describeChange(this.lines, lines)})`);
    this.#become(lines, isWrite);
  }

  #become(lines, isWrite) {
    this.time++;
    for (const [at, line] of isWrite ? lines.entries() : []) if (this.lines[at] !== line) line.rewrittenAt = this.time;
    const kept = new Set(lines);
    for (const line of this.lines) if (!kept.has(line)) line.disturbedAt = this.time;
    this.lines = lines;
  }
}

/** The new file, as runs of old line numbers and new texts. */
function describeChange(before, after) {
  const parts = [];
  for (const line of after) {
    const [number, run] = [before.indexOf(line) + 1, parts.at(-1)];
    if (number === 0) parts.push(JSON.stringify(line.text));
    else if (Array.isArray(run) && run[1] === number - 1) run[1] = number;
    else parts.push([number, number]);
  }
  return parts.map((part) => (Array.isArray(part) ? part.join("-") : part)).join(", ");
}

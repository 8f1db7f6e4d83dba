// Keeps the true file, sends calls to the product, and judges what they did. It knows each line's identity, and none of
// the product's code or rules: an anchor means the line of the row that it was copied from.
import { shownRows } from "../../support/shown-rows.ts";
import { fits } from "./attention.ts";
import { indexOfRun, textOf } from "./code.ts";
import { combinations, withCopies } from "./copies.ts";
import { applied, asArgument, expectedOf, rangeOf, usesOf } from "./operations.ts";
import { isAmbiguous } from "./rivals.ts";
import { undoneFiles } from "./undo.ts";

export const PATH = "code.txt";

export const emptyTally = () => ({
  edits: 0,
  applied: 0,
  /** All their lines were there, together, and had been shown. */
  safe: 0,
  safeRefused: 0,
  /** Those of the safe ones that no outside change had shifted. */
  unshifted: 0,
  unshiftedRefused: 0,
  /** Those of the refused, unshifted ones that no tool could have accepted: see rivals.ts. */
  ambiguous: 0,
  /** Operations that the model dropped: see attention.ts. */
  outdated: 0,
  undone: 0,
  /** Landings on an exact copy of the lines and their surroundings. */
  copies: 0,
  /** Edits over MCP that repeated an anchor which an earlier call of their reply had had refused. */
  retries: 0,
  wrong: [],
  /** The edits that Pi's own tool can make too, and how many of them each side put anywhere else than was meant. */
  beside: { cases: 0, ours: 0, pi: 0 },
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

const anchorsOf = ({ operations = [] }) => operations.flatMap(usesOf).map(({ anchor }) => anchor);

export class Oracle {
  /** The results that held rows, as the model got them. */
  views = [];
  /** Changes that can be taken back, the latest last. */
  changes = [];
  /** Changes of which the tools can see only the outcome. */
  unseenChanges = [];
  /** The lines that a result has shown or a call has typed. */
  known = new Set();
  time = 0;
  /** The model's calls, the latest first. */
  calls = [];

  /** `peer` makes an edit with Pi's own tool. */
  constructor({ workspace, host, lines, tally, log, peer }) {
    Object.assign(this, { workspace, host, lines, tally, log, peer, lastOpened: lines });
    this.log?.(`--- the file\n${textOf(lines)}`);
  }

  changeOutside({ lines }) {
    this.time++;
    for (const [at, line] of lines.entries()) if (this.lines[at] !== line) line.shiftedAt = this.time;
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
      this.known.add(line);
      return { number, anchor, line, view };
    });
    return view;
  }

  async reply(calls) {
    const sent = calls.map(asCall);
    const results = await this.workspace.reply(sent);
    const refusals = [];
    const momentNow = () => ({ views: [...this.views], lines: this.lines });
    const written = momentNow();
    for (const [at, result] of results.entries()) {
      const [{ operations = [] }, moment] = [calls[at], momentNow()];
      const earlier = this.host === "mcp" ? this.calls : [];
      const hasRivals = () => isAmbiguous(operations, this.host === "mcp" ? moment : written, earlier);
      this.log?.(`${at === 0 ? "--- reply" : "+++ and"}: ${JSON.stringify(sent[at])}\n${result.text}`);
      await this.#judge({ ...calls[at], hasRivals }, result, refusals);
      this.calls.unshift({ moment, uses: operations.flatMap(usesOf), isRefused: result.isError });
      const view = this.viewOf(result.isError ? "refusal" : sent[at][0], shownRows(result.text));
      if (result.isError) refusals.push(Object.assign(view, { refused: anchorsOf(calls[at]) }));
      if (view.rows.length > 0) this.views.push(view);
    }
    this.#compare();
  }

  /** Gives the rows of the value, which the model never sees. */
  async script(call) {
    const sent = asCall(call);
    const result = await this.workspace.script(...sent);
    this.log?.(`--- script: ${JSON.stringify(sent)}\n${result.text}`);
    await this.#judge({ ...call, isScript: true }, result, []);
    this.#compare();
    const given = (call.name && (result.value.lines ?? result.value.records)) || [];
    const shown = given.map(({ line, anchor, raw }) => ({ line, anchor, content: raw }));
    return this.viewOf("script", shown).rows;
  }

  #compare() {
    if (this.workspace.content(PATH) !== textOf(this.lines)) throw wrong("the file is not as it should be");
  }

  async #judge(call, result, refusals) {
    const { isError, value, text, changes } = result;
    // An edit of the same reply may have shortened the file.
    const lookFailed = isError && call.name && !(call.args?.offset > this.lines.length);
    if (value?.error?.code === "internal-error" || lookFailed) throw wrong(`the call failed: ${text}`);
    // A search with no hit in it does not open the file.
    if (this.lastOpened !== this.lines) this.unseenChanges.push({ before: this.lastOpened, after: this.lines });
    if (call.name !== "grep" || shownRows(text).length > 0) this.lastOpened = this.lines;
    const saved = changes?.[0]?.after.file.decode();
    if (call.operations) await this.#judgeEdit(call, result, saved, refusals);
    else if (isError) return;
    else if (call.written) this.#judgeWrite(call.written);
    else if (call.undo) this.#judgeUndo(value);
  }

  #losesUnshown(lines) {
    const kept = new Set(lines);
    const unshown = this.lines.filter((line) => !kept.has(line) && !this.known.has(line) && line.text.trim());
    return unshown.some(({ text }) => ![...this.known].some((line) => line.text.trim() === text.trim()));
  }

  async #judgeEdit({ operations, doom, unshown, isScript, hasRivals }, { isError, value }, saved, refusals) {
    const { tally } = this;
    const expected = expectedOf(operations, this.lines, this.known);
    if (expected.overlaps && !isError) throw new Parted();
    tally.edits++;
    const isSafe = expected.safe && !doom && !unshown;
    for (const kind of isSafe ? ["safe", ...(expected.shifted ? [] : ["unshifted"])] : []) {
      tally[kind]++;
      if (isError) tally[`${kind}Refused`]++;
    }
    if (isSafe && isError && !expected.shifted && hasRivals?.()) tally.ambiguous++;
    if (isSafe && isError) this.log?.("!!! refused, though safe");
    const isRight =
      isError ||
      value.noop ||
      (!doom && expected.lines && (saved ?? textOf(expected.lines)) === textOf(expected.lines));
    if (!doom && !unshown) await this.#askPeer(operations, expected, isRight);
    if (!isRight) this.#judgeMiss(operations, saved ?? this.workspace.content(PATH), refusals);
    if (isError || value.noop) return;
    if (!isScript && this.#losesUnshown(expected.lines)) throw wrong("an edit removed text that was never shown");
    tally.applied++;
    this.#change(expected);
  }

  async #askPeer([operation, another], expected, isRight) {
    const { kind, first, last, after, typed } = operation;
    if (!this.peer || another || after || first.row.view !== last.row.view) return;
    const texts = (lines) => lines.map(({ text }) => text);
    const range = [first.row.number - 1, last.row.number];
    const lines = kind === "insert" ? [first.row.line, ...typed] : typed;
    const written = await this.peer(textOf(this.lines), texts(first.row.view.lines), range, texts(lines));
    const { beside } = this.tally;
    beside.cases++;
    beside.ours += Number(!isRight);
    beside.pi += Number(written !== undefined && written !== (expected.lines && textOf(expected.lines)));
  }

  /** The edit has gone somewhere else than was meant. That is wrong, unless nobody could have told. */
  #judgeMiss(operations, saved, refusals) {
    // All operations are against the file as it was, so one may copy a line that another replaces.
    const leadsThere = (...ways) =>
      [operations, operations.toReversed()].some((inOrder) => leadsInOrder(inOrder, ...ways));
    const leadsInOrder = (operations, alternativesOf, fitsRange) =>
      combinations(operations.map((one) => combinations(usesOf(one).map(alternativesOf)))).some((chosen) => {
        const file = operations.reduce((lines, operation, at) => {
          const [first, last, after] = chosen[at];
          const range = this.lines.slice(this.lines.indexOf(first), this.lines.indexOf(last) + 1);
          const isThere =
            lines && range[0] === first && indexOfRun(lines, range) !== -1 && (!after || lines.includes(after));
          return isThere && fitsRange(range, operation) ? applied(lines, operation, range, after) : undefined;
        }, this.lines);
        return file && textOf(file) === saved;
      });
    const copiesOf = ({ row }) => withCopies(row.line, this.unseenChanges);
    const isCopy = (range, operation) => {
      const meant = rangeOf(operation);
      return (
        range.length === meant.length &&
        meant.every((line, at) => withCopies(line, this.unseenChanges).includes(range[at]))
      );
    };
    const repeated = refusals.filter(({ refused }) => anchorsOf({ operations }).some((one) => refused.includes(one)));
    const asRetried = ({ anchor, row }) => [
      row.line,
      ...repeated.flatMap(({ rows }) => rows.filter((one) => fits(anchor, one)).map(({ line }) => line)),
    ];
    if (leadsThere(copiesOf, isCopy)) this.tally.copies++;
    else if (this.host === "mcp" && repeated.length > 0 && leadsThere(asRetried, () => true)) this.tally.retries++;
    else throw wrong("an edit landed on other lines than were meant");
    throw new Parted();
  }

  #judgeWrite(written) {
    if (this.#losesUnshown(written.lines)) throw wrong("a write removed text that was never shown");
    this.unseenChanges.push({ before: this.lines, after: written.lines });
    for (const line of written.lines) this.known.add(line);
    this.#change({ ...written, isWrite: true });
  }

  /** An undo is the last call of its reply, so the file on disk is what it left. */
  #judgeUndo({ noop }) {
    const change = this.changes.pop();
    const content = this.workspace.content(PATH);
    const undoneFrom = (file) => change && undoneFiles(change, file).find((one) => textOf(one) === content);
    const lines = undoneFrom(this.lines);
    // Nothing was written, so nothing landed.
    if (!lines && noop && content === textOf(this.lines)) throw new Parted();
    if (!lines) {
      // The file as it would be if each copy were its original.
      const unseen = [{ before: change?.after ?? [], after: this.lines }];
      const originals = new Map(
        unseen[0].before.flatMap((line) =>
          withCopies(line, unseen)
            .slice(1)
            .map((copy) => [copy, line]),
        ),
      );
      const replaced = new Set(originals.values());
      const asCopies = this.lines.map((line) => originals.get(line) ?? (replaced.has(line) ? { ...line } : line));
      if (!undoneFrom(asCopies)) throw wrong("an undo took back something else than our last change");
      this.tally.copies++;
      throw new Parted();
    }
    this.tally.undone++;
    if (change.isWrite) this.unseenChanges.push({ before: this.lines, after: lines });
    this.#become(lines);
  }

  #change({ lines, moved, isWrite }) {
    if (textOf(lines) === textOf(this.lines)) return;
    this.changes.push({ before: this.lines, after: lines, moved, isWrite });
    this.log?.(`(in truth: ${describeChange(this.lines, lines)})`);
    const old = new Set(this.lines);
    for (const line of lines) if (!old.has(line)) this.known.add(line);
    this.#become(lines);
  }

  #become(lines) {
    this.time++;
    const kept = new Set(lines);
    for (const line of this.lines)
      if (!kept.has(line)) Object.assign(line, { removedByUs: true, shiftedAt: this.time });
    this.lines = this.lastOpened = lines;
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

// The laws of ChangeSet, against files whose every line is unique, so that a line's text is its identity.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ChangeSet } from "../../src/change/change-set.ts";
import { applySplices } from "../../src/change/splice.ts";
import { versionOf } from "../../src/change/version.ts";
import { UTF8 } from "../../src/text/encoding.ts";
import { TextFile } from "../../src/text/text-file.ts";

const fileOf = (lines) => new TextFile(Buffer.from(lines.map((line) => `${line}\n`).join("")), UTF8);
const linesOf = ({ file }) => Array.from({ length: file.lineCount }, (_, index) => file.text(index));
const check = (property) => fc.assert(property, { seed: 11, numRuns: 400 });

const step = fc.tuple(fc.constantFrom("keep", "keep", "keep", "replace", "insert", "move"), fc.nat(3), fc.nat());
const plan = fc.array(step, { maxLength: 25 });
const start = fc.nat(20).map((count) => versionOf(fileOf(Array.from({ length: count }, (_, at) => `old ${at}`))));

function change(before, steps, name) {
  const splices = linesOf(before).flatMap((line, at) => {
    const [kind, count, far] = steps[at] ?? ["keep"];
    const splice = (from, to, lines) => ({ start: from, end: to, lines: fileOf(lines), item: 1, origin: "copied" });
    const typed = Array.from({ length: count }, (_, n) => `${name} ${at} ${n}`);
    const to = far % (before.lineCount + 1);
    if (kind === "move") return [splice(at, at + 1, []), { ...splice(to, to, [line]), movedFrom: at }];
    return { keep: [], replace: [splice(at, at + 1, typed)], insert: [splice(at, at, typed)] }[kind];
  });
  return applySplices(before, splices);
}

function expectTrue(changes, before, after) {
  const now = linesOf(after);
  linesOf(before).forEach((line, index) => {
    const place = changes.map(index);
    if (now.includes(line)) expect(place).toEqual({ isKept: true, index: now.indexOf(line) });
    else expect([place.isKept, place.index >= 0 && place.index <= now.length]).toEqual([false, true]);
  });
}

test("a line maps to where it is, or is gone", () =>
  check(
    fc.property(start, plan, (a, steps) => {
      const { after, changes } = change(a, steps, "x");
      expectTrue(changes, a, after);
    }),
  ));

test("the inverse maps back, and its inverse is the change", () =>
  check(
    fc.property(start, plan, (a, steps) => {
      const { after, changes } = change(a, steps, "x");
      expectTrue(changes.invert(), after, a);
      expect(changes.invert().invert()).toEqual(changes);
    }),
  ));

test("composing maps through both, is associative, and inverts in reverse", () =>
  check(
    fc.property(start, plan, plan, plan, (a, one, two, three) => {
      const x = change(a, one, "x");
      const y = change(x.after, two, "y");
      const z = change(y.after, three, "z");
      const both = x.changes.compose(y.changes);
      expectTrue(both, a, y.after);
      expect(both.compose(z.changes)).toEqual(x.changes.compose(y.changes.compose(z.changes)));
      expect(both.invert()).toEqual(y.changes.invert().compose(x.changes.invert()));
    }),
  ));

test("its hunks turn the old lines into the new", () =>
  check(
    fc.property(start, plan, (a, steps) => {
      const { after, changes } = change(a, steps, "x");
      const lines = linesOf(a);
      for (const { old, fresh } of changes.hunks().toReversed())
        lines.splice(old.start, old.end - old.start, ...linesOf(after).slice(fresh.start, fresh.end));
      expect(lines).toEqual(linesOf(after));
    }),
  ));

test("it survives being stored", () =>
  check(
    fc.property(start, plan, (a, steps) => {
      const { changes } = change(a, steps, "x");
      expect(ChangeSet.fromJSON(JSON.parse(JSON.stringify(changes)))).toEqual(changes);
    }),
  ));

// A simulation in which every line has an identity that the product cannot see. It shares no code with the ledger.
import { createRandom } from "../support/random.ts";
import { copyLines, insertAfter, moveLines, replaceLines, rowsIn, setLine } from "../support/rows.ts";

const STATEMENTS = ["  return null;", "  count++;", "  if (!item) {", "  }", "  log(item);", ""];

/** Plays one seeded trial on `path` through `host`, and adds its outcomes to `tally`. */
export async function playTrial(seed, host, path, tally) {
  const random = createRandom(seed);
  let [nextId, time] = [0, 0];
  const fresh = (text) => ({ id: nextId++, text, displacedAt: -1 });
  const statement = () => (random.chance(0.15) ? `  step(${nextId});` : random.pick(STATEMENTS));
  const statements = (count) => Array.from({ length: count }, () => fresh(statement()));
  const block = () => [
    fresh(`function f${random.int(1, 12)}() {`),
    ...statements(random.int(1, 5)),
    fresh("}"),
    fresh(""),
  ];
  const textOf = (list) => list.map(({ text }) => `${text}\n`).join("");
  const someRange = (length, most) => {
    const start = random.int(0, length - 1);
    return [start, Math.min(length, start + random.int(1, most))];
  };

  let lines = Array.from({ length: random.int(5, 12) }, block).flat();
  /** What the model was shown: the rows, and the whole file as it was then. */
  const views = [];
  /** The line that each anchor was last settled on, by a read or a refusal. */
  const settled = new Map();
  function see(text, settles) {
    const rows = rowsIn(text).map((row) => ({ ...row, line: lines[row.line - 1] }));
    if (rows.length > 0) views.push({ rows, lines, time: ++time });
    if (settles) for (const { anchor, line } of rows) settled.set(anchor, { line, time });
  }

  function changeOutside() {
    const [start, end] = someRange(lines.length, 6);
    const at = random.int(0, lines.length);
    const copy = lines.slice(start, end).map(({ text }) => fresh(text));
    const rest = lines.toSpliced(start, end - start);
    const changed = random.pick([
      () => lines.toSpliced(at, 0, ...statements(random.int(1, 3))),
      () => lines.toSpliced(at, 0, ...block()),
      () => lines.toSpliced(start, 1, fresh(`  edited(${nextId});`)),
      () => lines.toSpliced(start, 1, fresh(`${lines[start].text} `)),
      () => lines.toSpliced(random.pick([start, end]), 0, ...copy),
      () => rest,
      () => rest.toSpliced(random.int(0, rest.length), 0, ...lines.slice(start, end)),
    ])();
    // No program could tell a change that leaves the same bytes.
    if (changed.length < 10 || textOf(changed) === textOf(lines)) return;
    time++;
    for (const [index, line] of changed.entries()) if (lines[index] !== line) line.displacedAt = time;
    lines = changed;
    host.put({ [path]: textOf(lines) });
  }

  function chooseEdit(view) {
    // A careful model does not use an anchor in a sense that a later read has overruled.
    const usable = view.rows.filter(
      ({ anchor, line }) => !(settled.get(anchor)?.time > view.time) || settled.get(anchor).line === line,
    );
    if (usable.length === 0) return undefined;
    const kind = random.pick(["set", "set", "insert", "range", "range", "delete", "move", "copy"]);
    const [start, end] = someRange(usable.length, kind === "set" || kind === "insert" ? 1 : 5);
    const [first, last, after] = [usable[start], usable[end - 1], random.pick(usable)];
    // If both ends were shown again together, the call is word for word one that means the range as it was then.
    const shows = ({ rows }, end) => rows.some(({ anchor, line }) => anchor === end.anchor && line === end.line);
    const basis = views.findLast((other) => shows(other, first) && shows(other, last)).lines;
    const meant = basis.slice(basis.indexOf(first.line), basis.indexOf(last.line) + 1);
    const typed = kind === "delete" ? [] : [fresh(`  mine(${nextId});`), ...statements(random.int(0, 2))];
    const moves = kind === "move" || kind === "copy";
    if (moves && meant.includes(after.line)) return undefined;
    const operation =
      kind === "set"
        ? setLine(first.anchor, textOf(typed))
        : kind === "insert"
          ? insertAfter(first.anchor, textOf(typed))
          : moves
            ? (kind === "move" ? moveLines : copyLines)(first.anchor, last.anchor, after.anchor)
            : replaceLines(first.anchor, last.anchor, textOf(typed));

    const at = lines.indexOf(meant[0]);
    const touched = moves ? [...meant, after.line] : meant;
    const possible =
      at !== -1 && meant.every((line, offset) => lines[at + offset] === line) && lines.includes(touched.at(-1));
    const base = kind === "move" ? lines.toSpliced(at, meant.length) : lines;
    const expected = moves
      ? base.toSpliced(
          base.indexOf(after.line) + 1,
          0,
          ...(kind === "move" ? meant : meant.map(({ text }) => fresh(text))),
        )
      : lines.toSpliced(kind === "insert" ? at + 1 : at, kind === "insert" ? 0 : meant.length, ...typed);
    const safe = possible && touched.every(({ displacedAt }) => displacedAt < view.time);
    return { operation, expected: possible ? expected : undefined, safe };
  }

  /** Gives false once the oracle and the file have parted. */
  async function edit() {
    const chosen = chooseEdit(random.chance(0.5) ? views.at(-1) : random.pick(views.slice(-4)));
    if (!chosen) return true;
    const result = await host.call("edit", { path, edits: [chosen.operation] });
    const expected = result.isError || result.value.noop ? lines : chosen.expected;
    tally[chosen.safe ? "safe" : "unsafe"]++;
    if (result.isError && chosen.safe) tally.refusedThoughSafe.push({ seed, text: result.text });
    if (!expected || host.content(path) !== textOf(expected)) {
      tally.wrong.push({ seed, operation: chosen.operation, text: result.text });
      return false;
    }
    const before = lines;
    lines = expected;
    see(result.text, result.isError);
    // A line that was typed again just where it stood takes over its predecessor's anchor.
    for (const { anchor, line } of rowsIn(result.text)) {
      const [old, now] = [before[line - 1], lines[line - 1]];
      if (old?.text === now.text && !lines.includes(old)) settled.set(anchor, { line: now, time });
    }
    return lines.length > 0;
  }

  host.put({ [path]: textOf(lines) });
  see((await host.call("read", { path })).text, true);
  for (let step = 0; step < 12; step++) {
    const action = random.pick(["edit", "edit", "edit", "edit", "outside", "outside", "read", "window", "grep"]);
    const [start, end] = someRange(lines.length, 20);
    if (action === "outside") changeOutside();
    else if (action === "read") see((await host.call("read", { path })).text, true);
    else if (action === "window")
      see((await host.call("read", { path, offset: start + 1, limit: end - start })).text, true);
    else if (action === "grep")
      see(
        (
          await host.call("grep", {
            path,
            pattern: random.pick(["return", "count", "function"]),
            context: random.int(0, 1),
          })
        ).text,
        false,
      );
    else if (!(await edit())) return;
  }
}

export const emptyTally = () => ({ safe: 0, unsafe: 0, wrong: [], refusedThoughSafe: [] });

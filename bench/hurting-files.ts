// Files that can freeze or kill a host, each at its size and at a tenth of it, in real Pi.
import { startPi } from "../test/support/pi-session.ts";
import { printTable, sourceLines, succeed } from "./support.ts";

const TICK_MS = 2;
const repeat = (count, piece) => Array.from({ length: count }, (_, n) => piece(n)).join("");

/** Each gives a file's name and text, and the call to time, for a `share` of the full size. */
const CASES = {
  "YAML, plain read": (share) => [
    "a.yaml",
    repeat(22_700 * share, (n) => `- id: ${n}\n  name: n${n}\n  tags: [a, b, c]\n`),
    ["read", {}],
  ],
  "CSS on one line, map": (share) => [
    "a.css",
    repeat(15_000 * share, (n) => `.c${n}{top:${n % 99}px}`),
    ["read", { map: true }],
  ],
  "Chain of `else if`, map": (share) => [
    "a.js",
    `function f(x){${repeat(10_000 * share, (n) => `if(x==${n})a(),b();else `)}c()}\n`,
    ["read", { map: true }],
  ],
  "Edit beside a long line": (share) => [
    "a.txt",
    `ab\n${"x".repeat(4_000_000 * share)}\n`,
    ["edit", { edits: [{ replace: { old_text: "ab", new_text: "cd" } }] }],
  ],
  "4,000 `replace` items on 100,000 lines": (share) => {
    const edits = Array.from({ length: 4000 * share }, (_, n) => ({
      replace: { old_text: `value${n * 25} =`, new_text: `other${n} =` },
    }));
    return ["a.js", sourceLines(100_000 * share), ["edit", { edits }]];
  },
};

/** The call's result, with the longest time for which the event loop did not turn while the tool ran. */
async function withLongestStall(pi, name, args) {
  let [stall, last] = [0, undefined];
  function tick() {
    if (last === undefined) return;
    stall = Math.max(stall, performance.now() - last);
    last = performance.now();
  }
  const timer = setInterval(tick, TICK_MS);
  const unsubscribe = pi.session.subscribe(({ type }) => {
    if (type === "tool_execution_start") last = performance.now();
    if (type !== "tool_execution_end") return;
    tick();
    last = undefined;
  });
  try {
    const result = await succeed(pi, name, args);
    return { ...result, stall };
  } finally {
    clearInterval(timer);
    unsubscribe();
  }
}

export async function hurting() {
  const pi = await startPi();
  const rows = [];
  for (const [title, build] of Object.entries(CASES)) {
    // The first and smallest round only loads the code.
    for (const share of [0.05, 0.1, 1]) {
      const [name, text, [tool, args]] = build(share);
      const path = `${rows.length}-${share}/${name}`;
      pi.put({ [path]: text });
      if (tool === "edit") await succeed(pi, "read", { path, limit: 1 });
      const result = await withLongestStall(pi, tool, { path, ...args });
      if (tool === "read" && !result.text.includes("Map ("))
        throw new Error(`No map of ${title}: ${result.text.slice(-300)}`);
      const kept = JSON.stringify([result.content, result.details]).length;
      if (share >= 0.1) rows.push([title, text.length / 1000, result.ms, result.stall, kept / 1000]);
    }
  }
  printTable("Files that hurt", ["Case", "File, kB", "Call, ms", "Longest stall, ms", "Result, kB"], rows);
}

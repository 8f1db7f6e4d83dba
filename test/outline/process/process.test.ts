import { spawn } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, it, vi } from "vitest";
import { runJob } from "../../../src/outline/process/pool.ts";
import { reviewChange } from "../../../src/outline/review.ts";
import { watchMemory } from "../../../src/search/processes/memory-watch.ts";
import { isRunning } from "../../support/processes.ts";
import { needsPosix } from "../../support/programs.ts";
import { repoRoot } from "../../support/project.ts";
import { outliner, rowsOf } from "../helpers.ts";

const children = [];
subscribe("child_process", ({ process: child }) => children.push(child));
const parsers = () =>
  children.filter(
    (child) => child.spawnargs.at(-2)?.endsWith("parser-process.js") && child.exitCode === null && !child.signalCode,
  );

const yaml = (items) => Array.from({ length: items }, (_, n) => `- id: ${n}\n  tags: [a, b, c]\n`).join("");
const PATIENTLY = { timeout: 60_000 };

/** Leaves exactly one parser process, and gives it. */
async function warmParser() {
  await outliner.outline("warm.yaml", `a: ${Math.random()}`);
  await vi.waitFor(() => expect(parsers()).toHaveLength(1), PATIENTLY);
  return parsers()[0];
}

it("keeps one process for job after job, and hands over a large outline whole", async () => {
  const parser = await warmParser();
  const outline = await outliner.outline("a.yaml", yaml(3000));
  expect(rowsOf(outline)).toHaveLength(9000);
  expect(rowsOf(outline).at(-1)).toBe("6000-6000 key [2999].tags");
  expect(parsers()).toEqual([parser]);
});

it("ends the process on abort, and lets a job that waited behind it finish", async () => {
  const parser = await warmParser();
  const controller = new AbortController();
  const large = outliner.outline("a.yaml", yaml(100_000), { signal: controller.signal }).catch((error) => error);
  const small = outliner.outline("b.yaml", "b: 1");
  setImmediate(() => controller.abort());
  expect(await once(parser, "exit")).not.toEqual([0, null]);
  expect(await large).toMatchObject({ code: "aborted" });
  expect(rowsOf(await small)).toEqual(["1-1 key b"]);
});

it("says why when the process dies or runs out of time, and works again after", async () => {
  const parser = await warmParser();
  const review = reviewChange(outliner, { path: "a.yaml", before: "", after: yaml(30_000) });
  setImmediate(() => parser.kill("SIGKILL"));
  expect((await review).unchecked).toMatch(/^its parser crashed \(/);
  const job = { kind: "outline", path: "a.yaml", text: yaml(30_000) };
  await expect(runJob(job, { timeoutMs: 1 })).rejects.toThrow("parsing it takes over 0.001 s");
  expect((await reviewChange(outliner, { path: "a.yaml", before: "", after: "a: [" })).syntaxError.line).toBe(1);
});

it("says that a large file was not checked, unless its kind never is", async () => {
  const review = (path) => reviewChange(outliner, { path, before: "", after: "a\n".repeat(600_000) });
  expect((await review("a.js")).unchecked).toBe("the file is over 1 MiB");
  for (const path of ["a.md", "a.txt"]) expect(await review(path)).not.toHaveProperty("unchecked");
});

it("maps a minified style sheet, with each name as it is written", async () => {
  const text = Array.from({ length: 15_000 }, (_, n) => `.é${n},b{content:"};"}`).join("");
  const { symbols, partial } = await outliner.outline("a.css", `\n${text}`);
  expect(partial).toBe(false);
  expect(symbols.map(({ name, endLine }) => `${name}@${endLine}`)).toEqual(symbols.map((_, n) => `.é${n},b@2`));
  expect(symbols).toHaveLength(15_000);
});

it("maps a grammar's language on one long line", async () => {
  const text = Array.from({ length: 10_000 }, (_, n) => `int é${n}() { return "};".length(); }`).join("");
  const [{ children }] = (await outliner.outline("A.java", `\nclass A {${text}}`)).symbols;
  expect(children.map(({ name, endLine }) => `${name}@${endLine}`)).toEqual(
    Array.from({ length: 10_000 }, (_, n) => `é${n}@2`),
  );
});

it("ends a program that passes its memory limit", async (context) => {
  needsPosix(context, "a cheap way to ask for a process's memory");
  const child = spawn(process.execPath, ["-e", "globalThis.kept = Buffer.alloc(3e8, 1); setInterval(() => {}, 1000)"]);
  const watch = watchMemory(child, 2e8);
  await once(child, "exit");
  expect(watch.exceeded).toBe(true);
});

it.for([
  ["ends by itself", ""],
  [
    "is killed in the midst of a parse",
    `outliner.outline("b.yaml", "- a: [b]\\n".repeat(4e5) + "]"); setTimeout(() => process.kill(process.pid, "SIGKILL"), 300);`,
  ],
])("leaves no process behind when its host %s", async ([, ending]) => {
  const script = `
    import { subscribe } from "node:diagnostics_channel";
    import { createOutliner } from ${JSON.stringify(pathToFileURL(join(repoRoot, "src/outline/outliner.ts")))};
    let parser;
    subscribe("child_process", (message) => { parser = message.process; });
    const outliner = createOutliner({});
    await outliner.outline("a.yaml", "a: 1");
    console.log(parser.pid);
    ${ending}`;
  const host = spawn(process.execPath, ["--input-type=module", "-e", script], { stdio: ["ignore", "pipe", "inherit"] });
  const [[output]] = await Promise.all([once(host.stdout, "data"), once(host, "close")]);
  expect(Number(output)).toBeGreaterThan(0);
  await vi.waitFor(() => expect(isRunning(Number(output))).toBe(false), PATIENTLY);
});

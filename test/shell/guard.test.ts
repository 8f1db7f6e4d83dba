import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { compactBashResult } from "../../src/hosts/pi/shell/bash-result.ts";
import { loadSettings } from "../../src/settings/load.ts";
import { preview } from "../../src/shell/guard.ts";
import { MAX_OUTPUT_BYTES, readOriginal, saveOutput } from "../../src/shell/output-files.ts";
import { countLines } from "../../src/text/count-lines.ts";
import { startPi } from "../support/pi-session.ts";
import { needsPosix } from "../support/programs.ts";
import { makeProject, repoRoot } from "../support/project.ts";
import { startReplay } from "./cases.ts";

afterEach(() => vi.unstubAllEnvs());

const repeat = (count, line) => Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join("");
const goRun = (passes) => ({
  command: "go test -v",
  exitCode: 1,
  output: `\x1b[31m--- FAIL: TestFirst (0.00s)\x1b[0m\n${repeat(passes, (n) => `--- PASS: Test${n} (0.00s)`)}FAIL\n`,
});
const LONG = "seq 2500; echo 'ERROR: disk full'; echo '  on /var'; seq 2503 5000";
const read = (path) => fs.readFileSync(path, "utf8");
const bash = async (command, input = {}) => (await startPi()).call("bash", { command, ...input });

describe("a filtered result", () => {
  it("keeps Pi's status, error flag and structured content, and points to the raw output", async () => {
    const run = goRun(50);
    const result = await (await startReplay()).play(run);
    const path = result.details.bashContextGuard.originalPath;
    expect(result.text).toBe(
      `--- FAIL: TestFirst (0.00s)\nFAIL\n[50 lines, 1KB filtered. Full output: ${path}]\n\nCommand exited with code 1`,
    );
    expect(result).toMatchObject({ isError: true, structuredContent: { output: run.output, exit_code: 1 } });
    expect(result.details.rtkCompaction).toEqual({
      filter: "go",
      originalBytes: run.output.length,
      outputBytes: 33,
      bypassed: false,
    });
    expect(read(path)).toBe(run.output);
    expect([path, dirname(path)].map((one) => fs.statSync(one).mode & 0o777)).toEqual([0o600, 0o700]);
  });

  it("is not made when the notice would cost more than it saves", async () => {
    const { text, details } = await (await startReplay()).play(goRun(2));
    expect(text).toContain("--- PASS: Test1");
    expect(text).not.toContain("Full output");
    expect(details.rtkCompaction.filter).toBe("none");
  });

  it("is bypassed by the environment, with colour still stripped and the guard still on", async () => {
    vi.stubEnv("PI_RTK_BYPASS", "1");
    const { text, details } = await (await startReplay()).play(goRun(3000));
    expect(text).toMatch(/^--- FAIL: TestFirst \(0.00s\)\n--- PASS: Test1 /);
    expect(details).toMatchObject({ rtkCompaction: { bypassed: true }, bashContextGuard: { trimmed: true } });
  });

  it("says so when the full output cannot be saved", async () => {
    const pi = await startReplay();
    vi.stubEnv("TMPDIR", makeProject());
    fs.symlinkSync(makeProject(), join(tmpdir(), `pi-hashline-${process.getuid()}`));
    const { text, details } = await pi.play(goRun(50));
    expect(text).toMatch(/Full output could not be saved: .* is not a private folder\]/);
    expect(details.bashContextGuard.saveError).toContain("private");
  });

  it("is not made for another tool's call", async () => {
    const relay = (pi) =>
      pi.registerTool({
        name: "relay",
        label: "relay",
        description: "Calls bash.",
        parameters: { type: "object", properties: {} },
        async execute(_id, _input, _signal, _onUpdate, context) {
          const outcome = await context.executeTool("bash", { command: "printf '1\\r2'" });
          return { content: outcome.result.content, details: {} };
        },
      });
    expect((await (await startPi({ extensions: [relay] })).call("relay", {})).text).toBe("1\r2");
  });

  it("still runs through Pi's command prefix", async () => {
    const pi = await startPi({ settings: { shellCommandPrefix: "GREETING=hello" } });
    expect((await pi.call("bash", { command: "echo $GREETING" })).text).toBe("hello\n");
  });
});

describe("output that Pi truncated", () => {
  it("is filtered whole, so that a failure at the top is kept", async () => {
    const { text, details } = await (await startReplay()).play(goRun(5000));
    expect(text).toMatch(/^--- FAIL: TestFirst \(0.00s\)\nFAIL\n\[5000 lines, /);
    expect(text).toContain(details.fullOutputPath);
    expect(details.bashContextGuard).toMatchObject({ restored: true, trimmed: false });
  });

  it("is shown as its start, its end and the errors between", async () => {
    const { text, details } = await bash(`${LONG}; printf '\\033[0m'; exit 3`);
    const { filteredPath, originalPath } = details.bashContextGuard;
    expect(text).toBe(
      `${repeat(80, String)}[Lines 81-4880 of 5000 omitted, but for 1 of 1 that look like errors:]\n` +
        `2501: ERROR: disk full\n2502:   on /var\n2503: 2503\n2504: 2504\n[From line 4881:]\n` +
        `${repeat(120, (n) => 4880 + n)}[Cut from 5000 lines, 23KB. Filtered output: ${filteredPath} | ` +
        `Full output: ${originalPath}]\n\nCommand exited with code 3`,
    );
    expect(`${read(filteredPath)}\x1b[0m`).toBe(read(originalPath));
  });

  it("is left to Pi when the guard is off", async () => {
    vi.stubEnv("PI_HASHLINE_BASH_CONTEXT_GUARD", "0");
    const { text, details } = await bash(LONG);
    expect(text).toMatch(/^3001\n[\s\S]*\n\[Showing lines 3001-5000 of 5000\. Full output: \S+\]$/);
    expect(details.bashContextGuard).toMatchObject({ enabled: false, restored: false, trimmed: false });
  });

  it("obeys tighter limits, and saves an original that Pi did not", async () => {
    vi.stubEnv("PI_HASHLINE_BASH_CONTEXT_GUARD_MAX_LINES", "30");
    const { text, details } = await bash("seq 100");
    expect(countLines(text)).toBeLessThanOrEqual(30);
    expect(text).toMatch(/^1\n[\s\S]*\n100\n\[Cut from 100 lines/);
    expect(read(details.bashContextGuard.originalPath)).toBe(repeat(100, String));
  });

  it("keeps the status of a timeout", async () => {
    const result = await bash("sleep 600", { timeout: 0.2 });
    expect(result).toMatchObject({ isError: true, text: "Command timed out after 0.2 seconds" });
  });

  it("is filtered whole after an abort too, with Pi's status", async () => {
    const pi = await startPi({ files: { go: `#!/bin/sh\ncat log\nexec sleep 600\n`, log: goRun(3000).output } });
    fs.chmodSync(join(pi.cwd, "go"), 0o755);
    pi.session.subscribe((event) => {
      if (event.partialResult?.content[0]?.text.trimEnd().endsWith("FAIL")) pi.session.abort();
    });
    const { text } = await pi.call("bash", { command: "./go test -v" });
    expect(text).toMatch(/^--- FAIL: TestFirst .*\nFAIL\n\[.* filtered\. Full output: \S+\]\n\nCommand aborted$/);
  });

  it("is never read from a path in the text", async () => {
    const secret = join(makeProject({ "pi-bash-1.log": "secret" }), "pi-bash-1.log");
    const notice = `[Showing lines 1-2 of 9. Full output: ${secret}]`;
    expect((await bash(`printf 'a\\n\\n${notice}'; exit 1`)).text).toBe(`a\n\n${notice}\n\nCommand exited with code 1`);
  });

  it("is not restored over another extension's redaction", async () => {
    const command = "seq 3000; echo hunter2";
    const { details, text } = await (await startPi({ stock: true })).call("bash", { command });
    const event = { input: { command }, details, content: [{ type: "text", text: text.replace("hunter2", "***") }] };
    const patch = await compactBashResult(event, loadSettings({ cwd: makeProject() }).settings);
    expect(patch.content[0].text).toContain("***");
    expect(patch.content[0].text).not.toContain("hunter2");
  });
});

describe("output files", () => {
  it("are read only if regular and in the temp folder", async (context) => {
    needsPosix(context, "mkfifo");
    const folder = makeProject({ plain: "text", target: "x", twin: "x" });
    fs.symlinkSync(join(folder, "target"), join(folder, "link"));
    fs.symlinkSync(repoRoot, join(folder, "outside"));
    fs.linkSync(join(folder, "twin"), join(folder, "hard"));
    execFileSync("mkfifo", [join(folder, "pipe")]);
    expect(await readOriginal(join(folder, "plain"))).toEqual({ text: "text", skippedBytes: 0 });
    const refused = ["link", "outside/package.json", "hard", "pipe", "missing", "."].map((name) => join(folder, name));
    for (const path of [...refused, join(repoRoot, "package.json")]) expect(await readOriginal(path)).toBeUndefined();
  });

  it("are read at both ends when over the size limit", async () => {
    const { text } = await bash(
      `echo first; head -c ${MAX_OUTPUT_BYTES + 2048} /dev/zero | tr '\\0' x; echo; echo last`,
    );
    expect(text).toMatch(/^first\nx[\s\S]*x\nlast\n\[.* 2KB in the middle were not examined\./);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(51_200);
  });

  it("are pruned by age and by count, and only if they are ours", async () => {
    vi.stubEnv("TMPDIR", makeProject());
    const { path: old } = await saveOutput("old");
    const other = join(dirname(old), "notes.txt");
    fs.writeFileSync(other, "");
    for (const path of [old, other]) fs.utimesSync(path, 0, 0);
    await saveOutput("new");
    expect([old, other].map((path) => fs.existsSync(path))).toEqual([false, true]);
    for (let n = 0; n < 600; n++) fs.writeFileSync(join(dirname(old), `${String(n).padStart(8, "0")}.log`), "");
    expect(read((await saveOutput("newest")).path)).toBe("newest");
    expect(fs.readdirSync(dirname(old))).toHaveLength(501);
  });
});

describe("a preview", () => {
  it.each([400_000, 400_001, 400_099])(
    "of %i lines has their true numbers, and the error among repeats",
    async (count) => {
      const noise = (lines) => `yes 'warning: cannot cache' | head -${lines}`;
      const { text } = await bash(`${noise(299_999)}; echo 'fatal: disk full'; echo '  on /var'; seq 300002 ${count}`);
      const tail = count - 119;
      expect(text).toContain(`[Lines 81-${tail - 1} of ${count} omitted, but for `);
      expect(text).toContain(`\n300000: fatal: disk full\n300001:   on /var\n`);
      expect(text).toContain(`[From line ${tail}:]\n${tail}\n`);
    },
  );

  const limits = { maxLines: 2000, maxBytes: 51_200, headLines: 80, tailLines: 120 };

  it("finds one real failure after many mentions of errors and many repeats", () => {
    const mentions = repeat(
      1000,
      (n) => `checks error ${n.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit])}`,
    );
    const text = `${mentions}${repeat(1000, (n) => `ERROR retry ${n}`)}FATAL: out of memory\n${repeat(500, String)}`;
    expect(preview(text, limits)).toContain("2001: FATAL: out of memory");
  });

  it("stays within any limits and splits no character", () => {
    const line = fc.tuple(fc.constantFrom("", "error: ", "é", "😀", "x"), fc.constantFrom(1, 1, 9, 400, 9000));
    const someLimits = fc.record({
      maxLines: fc.integer({ min: 2, max: 300 }),
      maxBytes: fc.integer({ min: 200, max: 51_200 }),
      headLines: fc.integer({ min: 1, max: 80 }),
      tailLines: fc.integer({ min: 1, max: 120 }),
    });
    const fits = (lines, given) => {
      const shown = preview(lines.map(([unit, count]) => unit.repeat(count)).join("\n"), given);
      expect(Buffer.byteLength(shown)).toBeLessThanOrEqual(given.maxBytes);
      expect(countLines(shown)).toBeLessThanOrEqual(given.maxLines);
      expect(shown).not.toContain("\ufffd");
    };
    return fc.assert(fc.property(fc.array(line, { maxLength: 400, size: "max" }), someLimits, fits), {
      seed: 4,
      numRuns: 150,
    });
  });
});

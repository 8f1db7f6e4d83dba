import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import Ajv from "ajv";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { loadSettings } from "../../src/settings/load.ts";
import { makeProject, repoRoot, writeFiles } from "../support/project.ts";

const FILE = "hashline-readmap/settings.json";
const encode = (content) =>
  typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content);

function load({ project = {}, global = {}, env = {} } = {}) {
  const cwd = makeProject({ [`.pi/${FILE}`]: encode(project) });
  const agentDir = makeProject({ [FILE]: encode(global) });
  const paths = { cwd, agentDir, projectFile: join(cwd, ".pi", FILE), globalFile: join(agentDir, FILE) };
  return { ...loadSettings({ cwd, agentDir, env }), ...paths };
}

describe("sources", () => {
  it("gives the defaults, and reads none of the files that are not ours", () => {
    const tight = JSON.stringify({ grep: { maxLines: 1 }, hashlineReadmap: { grep: { maxLines: 1 } } });
    writeFiles(homedir(), { ".pi/agent/settings.json": tight, [`.pi/${FILE}`]: tight });
    const cwd = makeProject({ ".pi/settings.json": tight, ".pi/hashline-readmap.json": tight });
    const { settings, warnings } = loadSettings({ cwd, env: {} });
    expect(warnings).toEqual([]);
    expect(settings).toEqual({
      encodings: {},
      grep: { maxLines: 2000, maxBytes: 51_200 },
      jobs: { afterSeconds: 120 },
      mapCache: { dir: join(homedir(), ".cache/pi-hashline/maps"), enabled: true },
      bashContextGuard: { enabled: true, maxLines: 2000, maxBytes: 51_200, headLines: 80, tailLines: 120 },
      remote: { share: true },
      recap: { enabled: true, keepReplies: 10 },
      checkpoints: { enabled: true },
      builtinTools: [],
      edit: { strict: false },
      rows: "hashed",
    });
  });

  it("prefers the environment, then the project, then the global file, field by field", () => {
    const { sources, projectFile, globalFile } = load({
      env: { PI_HASHLINE_BASH_CONTEXT_GUARD_MAX_LINES: "1" },
      project: { bashContextGuard: { maxLines: 2, maxBytes: 2 } },
      global: { bashContextGuard: { maxLines: 3, maxBytes: 3, headLines: 3 } },
    });
    expect(
      sources.filter(({ key }) => /Guard\.(?!enabled)/.test(key)).map(({ value, source }) => [value, source]),
    ).toEqual([
      [1, "PI_HASHLINE_BASH_CONTEXT_GUARD_MAX_LINES"],
      [2, projectFile],
      [3, globalFile],
      [120, "default"],
    ]);
  });

  it("follows Pi's agent folder", () => {
    writeFiles(homedir(), { [`profile/${FILE}`]: '{"edit":{"strict":true}}' });
    const { settings } = loadSettings({ cwd: makeProject(), env: { PI_CODING_AGENT_DIR: "~/profile" } });
    expect(settings.edit.strict).toBe(true);
  });
});

describe("values", () => {
  it.each(["0", "-5", "+5", "5.0", "0x10", "1e3", "1_000", "1,000", "5px", "", "  "])(
    "ignores a budget of %j",
    (text) => {
      const { settings } = load({ env: { PI_HASHLINE_GREP_MAX_LINES: text }, global: { grep: { maxLines: 7 } } });
      expect(settings.grep.maxLines).toBe(7);
    },
  );

  it.each(["0", "-5", "1.5", "5.0", "1e3", '"5"', "null", "[5]"])(
    "warns once of %s in a file, and applies the rest",
    (json) => {
      const project = `{"grep":{"maxLines":${json},"maxBytes":9}}`;
      const { settings, warnings, projectFile } = load({ project, global: { grep: { maxLines: 7 } } });
      expect(settings.grep).toEqual({ maxLines: 7, maxBytes: 9 });
      expect(warnings).toEqual([expect.stringContaining(`${projectFile}: grep.maxLines: ignored`)]);
    },
  );

  it("clamps a budget to its default", () => {
    const env = { PI_HASHLINE_GREP_MAX_LINES: "9".repeat(400) };
    const { settings } = load({ env, project: { grep: { maxLines: 5, maxBytes: 99_999 } } });
    expect(settings.grep).toEqual({ maxLines: 2000, maxBytes: 51_200 });
  });

  it.each([
    ["0", true, false],
    ["1", false, true],
    ["false", true, true],
    [" 0", true, true],
    ["", false, false],
  ])("takes a guard variable of %j over a file's %j as %j", (text, inFile, enabled) => {
    const env = { PI_HASHLINE_BASH_CONTEXT_GUARD: text };
    expect(load({ env, project: { bashContextGuard: { enabled: inFile } } }).settings.bashContextGuard.enabled).toBe(
      enabled,
    );
  });

  it("reads the other switches and the list of tools from the environment", () => {
    const env = { PI_HASHLINE_NO_PERSIST_MAPS: "1", PI_HASHLINE_STRICT: "1", PI_HASHLINE_BUILTIN: "read, grpe,bash," };
    const { settings, warnings } = load({ env });
    expect(settings).toMatchObject({
      mapCache: { enabled: false },
      edit: { strict: true },
      builtinTools: ["read", "bash"],
    });
    expect(warnings).toEqual([expect.stringContaining('"grpe" (did you mean grep?)')]);
  });

  it("lets no project choose where files are written, and says so", () => {
    const { settings, warnings } = load({
      project: { mapCache: { dir: "/elsewhere" } },
      global: { mapCache: { dir: "/own" } },
    });
    expect(settings.mapCache.dir).toBe("/own");
    expect(warnings).toEqual([expect.stringMatching(/mapCache\.dir: ignored, since a project cannot/)]);
  });

  it("makes the cache folder absolute", () => {
    const own = load({ global: { mapCache: { dir: "maps" } } });
    expect(own.settings.mapCache.dir).toBe(join(own.agentDir, "hashline-readmap", "maps"));
    expect(load({ global: { mapCache: { dir: "~/maps" } } }).settings.mapCache.dir).toBe(join(homedir(), "maps"));
    expect(load({ env: { XDG_CACHE_HOME: "/cache" } }).settings.mapCache.dir).toBe("/cache/pi-hashline/maps");
  });
});

describe("files", () => {
  const text = '{\r\n  "mapCache": { "dir": "/café" }\r\n}\r\n';
  it.each([
    ["a BOM", Buffer.from(`\ufeff${text}`)],
    ["UTF-16LE", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["UTF-16BE", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
    ["UTF-16 and no BOM", Buffer.from(text, "utf16le")],
  ])("reads one with %s like a clean one", (_, global) => {
    expect(load({ global })).toMatchObject({ warnings: [], settings: { mapCache: { dir: "/café" } } });
  });

  it.each([
    ['{"grep":', "invalid JSON"],
    ["[]", "must hold a JSON object"],
    ['{"grep":5}', "grep: ignored 5, expected an object"],
    ['{"grep":{"maxLine":5}}', "grep.maxLine: ignored unknown setting (did you mean grep.maxLines?)"],
    ['{"mapcache":{"enabled":false}}', "did you mean mapCache?"],
    ['{"maxLines":5}', "did you mean grep.maxLines?"],
    [`{}${" ".repeat(70_000)}`, "larger than"],
  ])("warns once of mistake %#, and applies the other file", (project, cause) => {
    const { settings, warnings, projectFile } = load({ project, global: { grep: { maxLines: 7 } } });
    expect(settings.grep.maxLines).toBe(7);
    expect(warnings).toEqual([expect.stringContaining(cause)]);
    expect(warnings[0]).toContain(projectFile);
  });

  it("warns of a folder in the file's place", () => {
    const cwd = makeProject({ [`.pi/${FILE}/x`]: "" });
    expect(loadSettings({ cwd, env: {} }).warnings).toEqual([expect.stringContaining("not a regular file")]);
  });
});

describe("the schema", () => {
  const isValid = new Ajv().compile(JSON.parse(readFileSync(join(repoRoot, "settings.schema.json"), "utf8")));

  it("and the table in the docs are up to date", () => {
    const { status, stderr } = spawnSync(process.execPath, [join(repoRoot, "scripts/generate-settings.ts"), "--check"]);
    expect(status, String(stderr)).toBe(0);
  });

  it("accepts just the files that load without a warning, and whatever a file loads as", async () => {
    const value = fc.oneof(fc.jsonValue(), fc.constantFrom(1, 80, true, "maps", ["ls"], [{ toString: 1 }]));
    const field = fc.constantFrom("maxLines", "dir", "enabled", "strict", "__proto__");
    const group = fc.oneof(value, fc.dictionary(field, value, { maxKeys: 1 }));
    const file = fc.dictionary(fc.constantFrom("grep", "mapCache", "edit", "builtinTools", "x"), group, { maxKeys: 1 });
    const agrees = (project) => {
      const { settings, warnings } = load({ project });
      expect(isValid(settings)).toBe(true);
      expect(warnings.length === 0).toBe(isValid(JSON.parse(JSON.stringify(project))));
    };
    await fc.assert(fc.property(file, agrees), { seed: 4, numRuns: 300 });
  });
});

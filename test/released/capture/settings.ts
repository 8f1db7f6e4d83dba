// Each setting by its effect in a real Pi, from each of the three places that can give it.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { makeProject, writeFiles } from "../../support/project.ts";
import { numbered } from "../../support/rows.ts";
import { withEnvironment } from "../checkout.ts";
import { makeSampleProject } from "../project.ts";

const FILE = "hashline-readmap/settings.json";
const GUARD = "PI_HASHLINE_BASH_CONTEXT_GUARD";

/** The same settings as a file and as variables. Settings that would hide each other's effect are in different sets. */
const setsFor = (dir) => ({
  "line limits, builtinTools and mapCache.dir": [
    {
      grep: { maxLines: 6 },
      bashContextGuard: { maxLines: 20, headLines: 2, tailLines: 3 },
      builtinTools: ["ast_search", "write"],
      mapCache: { dir },
    },
    {
      PI_HASHLINE_GREP_MAX_LINES: "6",
      ...{ [`${GUARD}_MAX_LINES`]: "20", [`${GUARD}_HEAD_LINES`]: "2", [`${GUARD}_TAIL_LINES`]: "3" },
      PI_HASHLINE_BUILTIN: "ast_search,write",
      PI_HASHLINE_MAP_CACHE_DIR: dir,
    },
  ],
  "byte limits, edit.strict and mapCache.enabled": [
    {
      grep: { maxBytes: 400 },
      bashContextGuard: { maxBytes: 1000 },
      edit: { strict: true },
      mapCache: { dir, enabled: false },
    },
    {
      PI_HASHLINE_GREP_MAX_BYTES: "400",
      [`${GUARD}_MAX_BYTES`]: "1000",
      PI_HASHLINE_STRICT: "1",
      ...{ PI_HASHLINE_MAP_CACHE_DIR: dir, PI_HASHLINE_NO_PERSIST_MAPS: "1" },
    },
  ],
  "bashContextGuard.enabled": [{ bashContextGuard: { enabled: false } }, { [GUARD]: "0" }],
});

async function effects(checkout, projectFiles, { cacheDir, awaitCache }) {
  // A map that another case left in memory would not be stored again.
  const code = `# ${cacheDir}\n${numbered(300, (n) => `def f${n}(): pass`)}`;
  const pi = await checkout.startPi({ files: { "a.txt": numbered(50), "a.py": code, ...projectFiles } });
  await pi.call("read", { path: "a.py", map: true, limit: 1 });
  const { value } = await pi.call("grep", { pattern: "line", path: "a.txt" });
  const { details, text } = await pi.call("bash", { command: "seq 1001 1400" });
  const isCached = () => existsSync(cacheDir) && readdirSync(cacheDir).length > 0;
  for (let tries = 0; awaitCache && !isCached() && tries < 1000; tries++) await sleep(20);
  const { enabled, trimmed } = details.bashContextGuard;
  const shown = text.match(/^\d+$/gm);
  return {
    // How many rows fit a budget depends on the wording of the notes around them.
    grepCut: !value.complete && value.records.length < 50,
    guard: { enabled, trimmed, lines: shown.length < 10 && awaitCache ? shown : undefined },
    ownTools: ["ast_search", "write"].filter((name) => pi.session.getToolDefinition(name)?.outputSchema),
    strict: !("replace" in pi.session.getToolDefinition("edit").parameters.properties.edits.items.properties),
    mapsOnDisk: isCached(),
  };
}

export async function capture(checkout) {
  const cases = { schema: JSON.parse(readFileSync(join(checkout.root, "settings.schema.json"), "utf8")) };
  for (const place of ["environment", "project file", "user file"]) {
    for (const title of Object.keys(setsFor(""))) {
      const cacheDir = join(makeProject(), "maps");
      const [settings, variables] = setsFor(cacheDir)[title];
      const json = JSON.stringify(settings);
      if (place === "user file") writeFiles(getAgentDir(), { [FILE]: json });
      const cache = { cacheDir, awaitCache: title.endsWith("mapCache.dir") };
      cases[`${place}: ${title}`] = await withEnvironment(place === "environment" ? variables : {}, () =>
        effects(checkout, place === "project file" ? { [`.pi/${FILE}`]: json } : {}, cache),
      ).finally(() => rmSync(join(getAgentDir(), FILE), { force: true }));
    }
  }
  cases.PI_RTK_BYPASS = await withEnvironment({ PI_RTK_BYPASS: "1" }, async () => {
    const pi = await checkout.startPi({ cwd: makeSampleProject() });
    return (await pi.call("bash", { command: "bin/pytest -v" })).details.rtkCompaction;
  });
  return cases;
}

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { beforeEach, expect, test, vi } from "vitest";
import { cacheFolder } from "../../../src/base/system.ts";
import { digestOf } from "../../../src/text/digest.ts";
import { hasSecretName } from "../../../src/text/secrets.ts";
import { versionsFolder } from "../../../src/workspace/versions/store.ts";
import { startPi } from "../../support/pi-session.ts";
import { makeProject, writeFiles } from "../../support/project.ts";
import { anchor, replace, setLine } from "../../support/rows.ts";
import { filesBelow, startPiProcess } from "./processes.ts";

const FILES = {
  ".gitignore": "local*\n",
  ".env": "API=hush1\n",
  "deploy.pem": "hush2\n",
  deploy_key: "-----BEGIN OPENSSH PRIVATE KEY-----\nhush3\n",
  "credentials.json": '{\n  "hush4": 1\n}\n',
  "local.py": "def hush5():\n    pass\n",
  "app.py": "def public():\n    pass\n",
};
const kept = () => Object.values(filesBelow(cacheFolder())).join("\n");
const undo = (pi, path) => pi.call("edit", { path, edits: [{ undo: true }] });

async function inRepository(files = FILES) {
  const cwd = makeProject(files);
  execFileSync("git", ["init", "-q"], { cwd });
  const pi = await startPi({ cwd, sessionManager: SessionManager.create(cwd) });
  return { ...pi, restart: () => startPi({ cwd, sessionManager: SessionManager.open(pi.session.sessionFile) }) };
}

beforeEach(() => {
  rmSync(cacheFolder(), { recursive: true, force: true });
  mkdirSync(cacheFolder(), { recursive: true });
});

test("no copy or map of a secret or ignored file is kept, and its undo lasts as long as the process", async () => {
  const pi = await inRepository();
  pi.put({ "stage/values": "hush6\n" });
  symlinkSync("stage/values", join(pi.cwd, ".env.stage"));
  await pi.call("read", { path: ".env.stage" });
  expect((await pi.call("grep", { pattern: "hush2" })).text).toContain("deploy.pem");
  for (const path of Object.keys(FILES)) await pi.call("read", { path, map: true });
  for (const path of [".env", "local.py"]) await pi.call("edit", { path, edits: [replace("hush", "hushed")] });
  await vi.waitFor(() => expect(readdirSync(join(cacheFolder(), "maps")).join()).toMatch(/\.outline$/), 60_000);
  expect(kept()).toContain(FILES["app.py"]);
  expect(kept()).not.toContain("hush");

  await pi.session.reload();
  await undo(await pi.restart(), ".env");
  expect(pi.content(".env")).toBe(FILES[".env"]);
  const { sessionFile } = pi.session;
  await startPiProcess(pi.cwd, sessionFile, [["edit", { path: "local.py", edits: [{ undo: true }] }]], {}).done;
  expect(readFileSync(sessionFile, "utf8")).toContain("local.py is no longer kept");
});

test("a rule that is added counts at once, and a tracked file is not ignored", async () => {
  const pi = await inRepository({ "a.txt": "first\n", "tracked.txt": "tracked\n" });
  execFileSync("git", ["add", "tracked.txt"], { cwd: pi.cwd });
  await pi.call("read", { path: "a.txt" });
  pi.put({ ".gitignore": "*.txt\n", "a.txt": "hush\n" });
  await pi.call("read", { path: "a.txt", also: ["tracked.txt"] });
  expect(Object.values(filesBelow(versionsFolder())).sort()).toEqual(["first\n", "tracked\n"]);
});

test("where git cannot say what it ignores, nothing is kept", async () => {
  const pi = await inRepository();
  pi.put({ ".git/config": "[broken" });
  await pi.call("read", { path: "app.py" });
  expect(existsSync(versionsFolder())).toBe(false);
});

test("the copies that 213d32f left of such files go, and its sessions keep their anchors and undo", async () => {
  const old = await inRepository();
  for (const path of Object.keys(FILES)) await old.call("read", { path });
  await old.call("edit", { path: "app.py", edits: [replace("def", "# top\ndef")] });
  const [ofLostSession, ordinary] = ["DB_PASSWORD=hush7\n", "of a session that is stored elsewhere\n"];
  const contents = [...Object.values(FILES), old.content("app.py"), ofLostSession, ordinary];
  rmSync(versionsFolder(), { recursive: true });
  writeFiles(versionsFolder(), Object.fromEntries(contents.map((text) => [digestOf(text), text])));
  rmSync(join(old.cwd, "local.py"));
  const maps = makeProject({ [`${"a".repeat(64)}.map`]: "hush8", "bundle.js.map": "the user's" });
  vi.stubEnv("PI_HASHLINE_MAP_CACHE_DIR", maps);

  await (await startPi({ files: { a: "" } })).call("read", { path: "a" });
  vi.unstubAllEnvs();
  expect(kept()).not.toContain("hush");
  expect([kept().includes(ordinary), readdirSync(maps)]).toEqual([true, ["bundle.js.map"]]);

  const pi = await old.restart();
  await pi.call("edit", { path: "app.py", edits: [setLine(anchor(2, "    pass"), "    return")] });
  expect(pi.content("app.py")).toBe("# top\ndef public():\n    return\n");
  for (const _ of [1, 2]) await undo(pi, "app.py");
  expect(pi.content("app.py")).toBe(FILES["app.py"]);
});

test("names of secrets are told from code that is about them", () => {
  const secret = `.env.local .ENV prod.env .envrc tls/site.KEY a.crt id_ed25519 .npmrc .git-credentials .aws/config
    config/secrets.yml client_secret_1.json prod.tfvars terraform.tfstate.backup .git/config secrets/db auth.json`;
  const code =
    "env.ts src/key.ts credentials.ts secrets/store.go .github/ci.yml .gitignore tokenizer.json password.tsx";
  const names = (list) => list.split(/\s+/);
  expect([...names(secret), ...names(code)].filter((name) => hasSecretName(join("/p", name)))).toEqual(names(secret));
});

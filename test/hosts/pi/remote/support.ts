// A plain `pi`, as a user runs it beside a server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { SCRIPTED } from "../../../remote/support.ts";
import { extensionPath, piCliPath } from "../../../support/project.ts";
import { openTerminal } from "../../../support/terminal.ts";

const piWith = (args) => [process.execPath, piCliPath, "-e", extensionPath, ...SCRIPTED, ...args];

/** In a terminal. Resolves once `ready` is on its screen. */
export async function openPi({ env, cwd }, args = [], ready = "status from start-up") {
  const terminal = openTerminal(piWith(args), { cwd, env: { ...process.env, ...env }, columns: 120, rows: 60 });
  onTestFinished(terminal.kill);
  await terminal.shows(ready);
  return Object.assign(terminal, {
    async say(prompt, answer = `You said: ${prompt}`) {
      terminal.enter(prompt);
      await terminal.shows(answer);
    },
    quit() {
      terminal.enter("/quit");
      return terminal.exited;
    },
  });
}

/** In print mode. Without the package, if `isStock`. */
export async function runPi({ env, cwd }, args, isStock = false) {
  const [node, ...rest] = isStock ? [process.execPath, piCliPath, ...SCRIPTED, ...args] : piWith(args);
  const child = spawn(node, rest, { cwd, env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { stdout, stderr, code };
}

/** The sessions of a folder, the oldest first, with their prompts. None of them may have a second branch. */
export function storedIn({ env, cwd }) {
  const home = join(env.PI_CODING_AGENT_DIR, "sessions");
  const files = readdirSync(home, { recursive: true }).filter((name) => name.endsWith(".jsonl"));
  return files.sort().flatMap((name) => {
    const lines = readFileSync(join(home, name), "utf8").split("\n").filter(Boolean);
    const [header, ...entries] = lines.map((line) => JSON.parse(line));
    if (header.cwd !== cwd) return [];
    expect(entries.map(({ parentId }) => parentId)).toEqual([null, ...entries.slice(0, -1).map(({ id }) => id)]);
    const messages = entries.flatMap(({ message }) => message ?? []);
    const prompts = messages.filter(({ role }) => role === "user").map(({ content }) => content[0].text);
    return { id: header.id, file: join(home, name), messages, prompts };
  });
}

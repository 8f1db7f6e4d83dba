// `npm run bench:play`: whoever runs it plays the model of a real Pi session, one reply at a time.
// Each step is a process of its own, so this file loads nothing heavy.
import { fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, openSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { delimiter, join, resolve } from "node:path";
import { json, text } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { parseReply, REPLY_EXAMPLE } from "./play/reply.ts";
import { filesOf, readRecord } from "./play/store.ts";
import { NO_RECAP, SIDES } from "./sides.ts";

const TOOLS = [...SIDES, NO_RECAP];

const USAGE = `Usage: npm run -s bench:play -- COMMAND

  start --dir FOLDER --tools ${TOOLS.join("|")} --task FILE [--cache-read 0.1]
                 Start Pi in FOLDER. Prints the session's ID and what a provider would be sent.
                 A line of ===== in FILE parts one prompt from the next. The dearer a cache read, the more recaps.
  reply ID       Send the reply on stdin, and print the results of its calls. A reply with no calls brings the
                 next prompt, or ends the session. After a recap it names a file that holds the whole request.
                 ${REPLY_EXAMPLE}
  last ID        Print the latest results again, once they are there.
  report ID...   Print turns, tokens and the bill, and where it went.

The calls run on this machine, as they do in Pi. A session ends by itself after an hour without a reply.`;

/** npm starts a script in the package's folder. */
const fromCaller = (path) =>
  resolve(process.env.npm_lifecycle_event === "bench:play" ? process.env.INIT_CWD : "", path);

/** The caller's environment without what npm added, which would point the project's commands at this package. */
function callersEnvironment() {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_|^INIT_CWD$/.test(name)));
  if (process.env.npm_lifecycle_event !== "bench:play") return env;
  const added = /node_modules[\\/](?:\.bin|node[\\/]bin)$|node-gyp-bin$/;
  const folders = process.env.PATH.split(delimiter).filter((folder) => !added.test(folder));
  return { ...env, PATH: folders.join(delimiter) };
}

async function ask(id, request) {
  if (readRecord(id).ended) throw new Error(`Session ${id} has ended. Its report is still there.`);
  const { socket: path, log } = filesOf(id);
  const socket = connect({ path, allowHalfOpen: true }).end(JSON.stringify(request));
  const answer = await json(socket).catch(() => ({ error: `Session ${id} no longer runs. See ${log}` }));
  if (answer.error) throw new Error(answer.error);
  console.log(answer.view);
}

async function start(args) {
  const flag = { type: "string" };
  const { values } = parseArgs({ args, options: { dir: flag, tools: flag, task: flag, "cache-read": flag } });
  const { dir, tools, task: taskFile } = values;
  const cacheRead = Number(values["cache-read"] ?? 0.1);
  if (!(cacheRead > 0 && cacheRead <= 1)) throw new Error("--cache-read is a share of the input price, up to 1.");
  if (!dir || !taskFile || !TOOLS.includes(tools))
    throw new Error(`start needs --dir, --tools and --task.\n\n${USAGE}`);
  const cwd = realpathSync(fromCaller(dir));
  if (!statSync(cwd).isDirectory()) throw new Error(`--dir ${dir} is not a folder.`);
  const task = readFileSync(fromCaller(taskFile), "utf8").trim();
  if (!task) throw new Error(`--task ${taskFile} is empty.`);

  const id = randomBytes(3).toString("hex");
  const files = filesOf(id);
  mkdirSync(files.folder, { mode: 0o700 });
  writeFileSync(files.record, JSON.stringify({ id, tools, cwd, task, cacheRead, turns: [], calls: 0, failed: 0 }));
  const log = openSync(files.log, "a");
  const options = { cwd, env: callersEnvironment(), detached: true, stdio: ["ignore", log, log, "ipc"] };
  const child = fork(join(import.meta.dirname, "play", "session.ts"), [id], options);
  // The session lets go of the channel once it listens, and so does one that fails.
  await once(child, "disconnect");
  child.unref();
  console.log(`Session ${id}`);
  await ask(id, {});
}

function onlyId([id, ...more]) {
  if (!id || more.length > 0) throw new Error(`Give one session's ID.\n\n${USAGE}`);
  return id;
}

const COMMANDS = {
  start,
  reply: async (args) => ask(onlyId(args), { reply: parseReply(await text(process.stdin)) }),
  last: (args) => ask(onlyId(args), {}),
  async report(ids) {
    if (ids.length === 0) throw new Error(`Give at least one session's ID.\n\n${USAGE}`);
    (await import("./play/report.ts")).printReport([...new Set(ids)].map(readRecord));
  },
  "--help": () => console.log(USAGE),
};

try {
  const [name, ...args] = process.argv.slice(2);
  if (!Object.hasOwn(COMMANDS, name)) throw new Error(USAGE);
  await COMMANDS[name](args);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}

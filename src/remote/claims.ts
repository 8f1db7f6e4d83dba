// Which Pi has a session open. Pi itself has no lock, and two writers make branches of which a resume shows one.
// A claim is a small file that names its process, so it ends with the process, however that ends.
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { attempt } from "../base/attempt.ts";
import { recordIn } from "../base/guards.ts";
import { isAlive, PROCESS_MARK } from "../base/process-mark.ts";
import { piAgentFolder } from "../base/system.ts";

export const RENEW_MS = 10_000;
/** A holder that cannot be seen, as in another container, counts as dead once it has not renewed for this long. */
const STALE_MS = 6 * RENEW_MS;

export interface Holder {
  id: string;
  file: string;
  cwd: string;
  /** A `terminal` joins the server. One of the `server` may give way. Any `other` keeps to itself. */
  kind: "terminal" | "server" | "other";
  /** Such as "in the terminal /dev/pts/3". */
  where: string;
  pid: number;
}

const folder = () => join(piAgentFolder(), "hashline-claims");
const real = (file: string) => attempt(() => realpathSync.native(file)) ?? file;
const pathFor = (file: string) =>
  join(folder(), `${PROCESS_MARK}-${createHash("sha256").update(file).digest("hex").slice(0, 16)}`);

/** Those of other processes. What the dead have left is removed. */
function holders(): Holder[] {
  const names = attempt(() => readdirSync(folder())) ?? [];
  return names.flatMap((name) => {
    const path = join(folder(), name);
    if (name.startsWith(`${PROCESS_MARK}-`)) return [];
    const isHeld = isAlive(path) ?? Date.now() - (attempt(() => statSync(path).mtimeMs) ?? 0) < STALE_MS;
    if (!isHeld) attempt(() => rmSync(path));
    // One that is still being written has no content, and its writer has yet to look for others.
    const holder = isHeld ? recordIn(attempt(() => readFileSync(path, "utf8")) ?? "") : undefined;
    return typeof holder?.file === "string" ? (holder as unknown as Holder) : [];
  });
}

export const holderOfFile = (file: string) => holders().find((holder) => real(holder.file) === real(file));
export const holderOfSession = (id: string) => holders().find((holder) => holder.id === id);
export const release = (file: string) => rmSync(pathFor(file), { force: true });
export const describeHolder = ({ where, pid }: Holder) =>
  `This session is open in another Pi, ${where} (process ${pid}).`;

/** Takes or renews a claim, or gives who has it. Each writes before it looks, so of two at once, never both succeed. */
export function claim(wanted: Holder): Holder | undefined {
  const path = pathFor(wanted.file);
  if (existsSync(path)) return void utimesSync(path, new Date(), new Date());
  mkdirSync(folder(), { recursive: true, mode: 0o700 });
  writeFileSync(path, JSON.stringify(wanted));
  const rival = holderOfFile(wanted.file);
  if (rival) release(wanted.file);
  return rival;
}

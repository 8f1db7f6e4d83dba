// Release 0.1.0 kept a copy of every file, named by its digest alone. Only the sessions know whose it is.
import { createReadStream } from "node:fs";
import { readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { LedgerEvent } from "../ledger/events.ts";
import { realOfKey } from "../text/paths.ts";
import { holdsPrivateKey } from "../text/secrets.ts";
import { mayKeep } from "../workspace/versions/keepable.ts";
import { copyPath, VERSION_ID } from "../workspace/versions/store.ts";

/** For a copy that no session names. */
const LIKE_SECRET =
  /-----BEGIN |^(?:export )?[A-Z][A-Z\d_]*=|(?:[Pp]assword|[Ss]ecret|[Tt]oken|[Kk]ey)["']? ?(?:=\S|[:=] ?["'][^\s"']{8})|^ *\w*(?:password|secret|token|_key) ?[:=] \S+$/m;
/** Its time is that of the last look through all sessions. */
const MARK = "sorted";

type EventsOfLine = (line: string) => Iterable<LedgerEvent>;

const timeOf = (path: string) =>
  stat(path).then(
    ({ mtimeMs }) => mtimeMs,
    () => 0,
  );

function idsIn(event: LedgerEvent): string[] {
  if (event.type === "changed") return [event.changes.before[0], event.changes.after[0]];
  return event.type === "delivered" ? [event.version.id] : [];
}

/** Adds to each id the files that a session has it for. */
async function addOwners(owners: Map<string, Set<string>>, session: string, eventsOf: EventsOfLine): Promise<void> {
  for await (const line of createInterface({ input: createReadStream(session) })) {
    try {
      for (const event of eventsOf(line))
        if (event.type !== "left") for (const id of idsIn(event)) owners.get(id)?.add(realOfKey(event.key));
    } catch {
      // A kill can leave half a line.
    }
  }
}

/** Removes the old copies that may not be kept, and takes the others over. It never fails: what is left is tried again. */
export async function sortOldCopies(
  folder: string,
  sessions: { folder: string; current: string | undefined },
  eventsOf: EventsOfLine,
): Promise<void> {
  const ids = (await readdir(folder).catch(() => [])).filter((name) => VERSION_ID.test(name));
  if (ids.length === 0) return;
  const [sortedAt, ...times] = await Promise.all([MARK, ...ids].map((name) => timeOf(join(folder, name))));
  const isDue = times.some((time) => time >= (sortedAt ?? 0));
  const stored = isDue ? await readdir(sessions.folder, { recursive: true }).catch(() => []) : [];
  const paths = stored.filter((name) => name.endsWith(".jsonl")).map((name) => join(sessions.folder, name));
  const owners = new Map(ids.map((id) => [id, new Set<string>()]));
  // The session that is open may be stored anywhere.
  for (const path of new Set([...paths, ...(sessions.current ? [sessions.current] : [])]))
    await addOwners(owners, path, eventsOf).catch(() => {});

  const reals = new Set([...owners.values()].flatMap((some) => [...some]));
  const keepable = new Set(await Promise.all([...reals].map(async (real) => (await mayKeep(real)) && real)));
  for (const [id, files] of owners) {
    const path = join(folder, id);
    try {
      if (files.size === 0 && !isDue) continue;
      const content = await readFile(path, "latin1");
      if (files.size === 0 && !LIKE_SECRET.test(content)) continue;
      // What an ordinary file holds too is no secret.
      const isKept = [...files].some((real) => keepable.has(real)) && !holdsPrivateKey(content);
      await (isKept ? rename(path, copyPath(folder, id)) : rm(path));
    } catch {
      // Another process is sorting too.
    }
  }
  if (isDue) await writeFile(join(folder, MARK), "\n").catch(() => {});
}

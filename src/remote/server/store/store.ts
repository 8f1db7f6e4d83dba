import { type Dirent, type Stats, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { piAgentFolder } from "../../../base/system.ts";
import type { SessionSummary } from "../../protocol/frames.ts";
import type { SessionPlace } from "../pi/arguments.ts";
import { type Digest, type Header, readDigest, readHeader } from "./session-file.ts";

/** A session that can be opened. One that has had no prompt has no file. */
export interface Stored extends SessionPlace {
  updatedAt: number;
  forked?: boolean;
}

interface StoreOptions {
  /** The real folder of a session's `cwd`, if the server may open sessions there. */
  admit(cwd: string): string | undefined;
  /** Folders of session files beside Pi's default ones. */
  folders(): string[];
}

interface Known {
  /** Changes whenever the file does. */
  stamp: string;
  inode: number;
  size: number;
  header: Header | undefined;
  /** As of `digestStamp`. */
  digest?: Promise<Digest | undefined>;
  digestStamp?: string;
}

const entriesOf = (folder: string) => readdir(folder, { withFileTypes: true }).catch((): Dirent[] => []);

/** The sessions that Pi has on disk, whichever Pi wrote them. */
export function createStore({ admit, folders }: StoreOptions) {
  const known = new Map<string, Known>();

  function look(file: string): (Known & { updatedAt: number }) | undefined {
    let stats: Stats;
    try {
      stats = statSync(file);
    } catch {
      return undefined;
    }
    const { ino: inode, size, mtimeMs: updatedAt } = stats;
    const stamp = `${inode} ${size} ${updatedAt}`;
    let entry = known.get(file);
    if (entry?.stamp !== stamp) {
      const header = readHeader(file);
      // Pi writes a file anew when it brings it to a later version.
      const grew = entry?.inode === inode && entry.size < size && entry.header?.version === header?.version;
      entry = { stamp, inode, size, header, digest: grew ? entry?.digest : undefined };
      known.set(file, entry);
    }
    return { ...entry, updatedAt };
  }

  function digest(file: string): Promise<Digest | undefined> {
    const entry = look(file) && known.get(file);
    if (!entry) return Promise.resolve(undefined);
    if (!entry.digest || entry.digestStamp !== entry.stamp) {
      const earlier = entry.digest ?? Promise.resolve(undefined);
      entry.digest = earlier.then((before) => readDigest(file, before)).catch(() => undefined);
      entry.digestStamp = entry.stamp;
    }
    return entry.digest;
  }

  async function summaryOf({ id, cwd, file, name, model, updatedAt, forked }: Stored): Promise<SessionSummary> {
    const read = file === undefined ? undefined : await digest(file);
    const chosen = model ?? read?.model;
    return {
      ...{ id, cwd, file, forked, name: name ?? read?.name, preview: read?.preview || undefined },
      model: chosen && `${chosen.provider}/${chosen.id}`,
      ...{ state: "stored", cost: read?.cost ?? 0, messageCount: read?.messageCount ?? 0, clients: 0 },
      updatedAt: (!forked && read?.spokenAt) || updatedAt,
    };
  }

  return {
    digest,
    summaryOf,

    /** The latest first. It reads no more than the first line of a file. */
    async scan(): Promise<Stored[]> {
      const home = join(piAgentFolder(), "sessions");
      const projects = (await entriesOf(home)).map(({ name }) => join(home, name));
      const admitted = new Map<string, string | undefined>();
      const seen = new Set<string>();
      const found = new Map<string, Stored>();
      for (const folder of new Set([...projects, ...folders()])) {
        for (const { name } of await entriesOf(folder)) {
          const file = join(folder, name);
          const { header, updatedAt = 0 } = (name.endsWith(".jsonl") && look(file)) || {};
          seen.add(file);
          if (!header) continue;
          if (!admitted.has(header.cwd)) admitted.set(header.cwd, admit(header.cwd));
          const cwd = admitted.get(header.cwd);
          // Of two copies of one session, the later stands for it.
          if (cwd === undefined || (found.get(header.id)?.updatedAt ?? -1) > updatedAt) continue;
          found.set(header.id, { id: header.id, cwd, file, updatedAt, forked: header.forked || undefined });
        }
      }
      for (const file of known.keys()) if (!seen.has(file)) known.delete(file);
      return [...found.values()].sort((a, b) => b.updatedAt - a.updatedAt);
    },
  };
}

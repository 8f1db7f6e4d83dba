import { existsSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A session's files, which outlast its process. */
export function filesOf(id) {
  const folder = join(tmpdir(), `play-${id}`);
  return {
    folder,
    record: join(folder, "record.json"),
    transcript: join(folder, "transcript.txt"),
    request: join(folder, "request.txt"),
    log: join(folder, "log.txt"),
    socket: process.platform === "win32" ? `\\\\.\\pipe\\play-${id}` : join(folder, "socket"),
  };
}

export function readRecord(id) {
  const { record } = filesOf(id);
  if (!/^[0-9a-f]+$/.test(id) || !existsSync(record)) throw new Error(`There is no session ${id} in ${tmpdir()}.`);
  return JSON.parse(readFileSync(record, "utf8"));
}

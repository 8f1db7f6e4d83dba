import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { isRecord } from "../../../base/guards.ts";
import { piAgentFolder } from "../../../base/system.ts";
import { messageOf } from "../../../base/tool-error.ts";
import { serverFolder } from "../../running-server.ts";
import type { Log } from "../log.ts";
import type { SessionPlace } from "../pi/arguments.ts";
import { readJson, writeJson } from "../private-file.ts";
import { keepUnwritten, newEntry } from "./session-file.ts";

const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** What the server must keep between its runs, because Pi's default folder of sessions does not tell. */
export function loadMemory(log: Log) {
  const path = join(serverFolder(), "sessions.json");
  const saved = readJson(path);
  const fields = isRecord(saved) ? saved : {};
  let folders = listIn(fields.folders).filter((folder) => typeof folder === "string");
  // Release 0.1.0 kept a named session here until its first prompt.
  for (const place of listIn(fields.unwritten) as SessionPlace[]) {
    if (place.name) keepUnwritten(place, [newEntry(null, { type: "session_info", name: place.name })]);
  }

  function save(): void {
    try {
      writeJson(path, { folders });
    } catch (error) {
      log(`Cannot write ${path}: ${messageOf(error)}`);
    }
  }
  if (fields.unwritten) save();

  return {
    /** Where else a Pi has kept its session, after a flag, a variable or a project's settings. */
    folders: () => folders,

    noteFile(file: string | undefined): void {
      const folder = file && dirname(file);
      if (!folder || dirname(folder) === join(piAgentFolder(), "sessions") || folders.includes(folder)) return;
      folders = [...folders.filter(existsSync), folder];
      save();
    },
  };
}

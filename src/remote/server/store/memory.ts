import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { isRecord } from "../../../base/guards.ts";
import { piAgentFolder } from "../../../base/system.ts";
import { messageOf } from "../../../base/tool-error.ts";
import { serverFolder } from "../../running-server.ts";
import type { Log } from "../log.ts";
import { readJson, writeJson } from "../private-file.ts";
import type { Stored } from "./store.ts";

const KEPT = 100;

/** What the server must keep between its runs, because Pi's default folder of sessions does not tell. */
export interface Memory {
  /** Where else a Pi has kept its session, after a flag, a variable or a project's settings. */
  folders(): string[];
  noteFile(file: string | undefined): void;
  /** Sessions that were stopped before their first prompt, and so have no file. */
  unwritten(): Stored[];
  keep(session: Stored): void;
  forget(id: string): void;
}

const isStored = (value: unknown): value is Stored =>
  isRecord(value) && typeof value.id === "string" && typeof value.cwd === "string";
const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function loadMemory(log: Log): Memory {
  const path = join(serverFolder(), "sessions.json");
  const saved = readJson(path);
  const fields = isRecord(saved) ? saved : {};
  let folders = listIn(fields.folders).filter((folder) => typeof folder === "string");
  let unwritten = listIn(fields.unwritten).filter(isStored);

  function save(): void {
    try {
      writeJson(path, { folders, unwritten });
    } catch (error) {
      log(`Cannot write ${path}: ${messageOf(error)}`);
    }
  }

  const without = (id: string) => unwritten.filter((other) => other.id !== id);

  return {
    folders: () => folders,
    unwritten: () => unwritten,

    noteFile(file) {
      const folder = file && dirname(file);
      if (!folder || dirname(folder) === join(piAgentFolder(), "sessions") || folders.includes(folder)) return;
      folders = [...folders.filter(existsSync), folder];
      save();
    },

    keep(session) {
      unwritten = [session, ...without(session.id)].slice(0, KEPT);
      save();
    },

    forget(id) {
      if (!unwritten.some((other) => other.id === id)) return;
      unwritten = without(id);
      save();
    },
  };
}

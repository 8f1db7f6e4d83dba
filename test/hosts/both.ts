// One project under real Pi or under the MCP server, with the same calls.
import { afterAll, beforeAll } from "vitest";
import { startPi } from "../support/pi-session.ts";
import { makeProject } from "../support/project.ts";
import { overMcp, startMcp } from "./hosts.ts";

export const HOSTS = ["Pi", "MCP"];

/** Starts the host for the tests of a `describe`. `fresh` puts files into a new folder, and gives its name. */
export function useHost(name) {
  let [started, count] = [undefined, 0];
  beforeAll(async () => {
    started = name === "Pi" ? await startPi() : await startMcp(makeProject());
  });
  afterAll(() => started.close?.());
  const call = (tool, args) => started.call(...(name === "Pi" ? [tool, args] : overMcp(tool, args)));
  return {
    call,
    edit: (path, ...edits) => call("edit", { path, edits }),
    cwd: () => started.cwd,
    put: (files) => started.put(files),
    bytes: (path) => started.bytes(path),
    content: (path) => started.content(path),
    fresh(files) {
      const folder = `d${++count}`;
      started.put(Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content])));
      return folder;
    },
    /** A new file that has been read. */
    async shown(file, content) {
      const path = `${this.fresh({ [file]: content })}/${file}`;
      await call("read", { path });
      return path;
    },
  };
}

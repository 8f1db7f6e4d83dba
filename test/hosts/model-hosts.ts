import { startPi } from "../support/pi-session.ts";
import { overMcp, startMcp } from "./hosts.ts";

/** Pi and an MCP client, for `describe.each`. Both take a call as Pi's tools spell it. */
export const MODEL_HOSTS = [
  ["Pi", async (cwd) => ({ ...(await startPi({ cwd })), close() {} })],
  [
    "MCP",
    async (cwd) => {
      const mcp = await startMcp(cwd);
      return { ...mcp, call: (name, args) => mcp.call(...overMcp(name, args)) };
    },
  ],
];

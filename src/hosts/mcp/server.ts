import { isInitializeRequest, ProtocolError, ProtocolErrorCode, Server } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { quote } from "../../base/quote.ts";
import type { Settings } from "../../settings/load.ts";
import { MAX_FILE_BYTES } from "../../text/disk.ts";
import { escapeLine } from "../../text/escape.ts";
import { Workspace } from "../../workspace/workspace.ts";
import { callTool } from "./call-tool.ts";
import { declareMcpTools, instructionsFor, READ_TOOL } from "./declarations.ts";

export interface McpOptions {
  /** Where relative paths start. */
  cwd: string;
  roots: string[];
  settings: Settings;
  version: string;
  /** The size of one result. */
  maxTokens: number;
}

/** Room for the largest file that can be written, with its JSON escapes. The SDK hangs up on a longer message. */
const MAX_MESSAGE_BYTES = 2 * MAX_FILE_BYTES;

/** The SDK's low-level server, since `McpServer` turns arguments away before the tools can repair or explain them. */
function createServer({ cwd, roots, settings, version, maxTokens }: McpOptions): Server {
  const workspace = new Workspace({ cwd, roots, settings, readTool: READ_TOOL, blind: true });
  const tools = declareMcpTools(workspace.policy, maxTokens);
  const instructions = instructionsFor(workspace.policy, cwd, roots);
  const server = new Server({ name: "hashline", version }, { capabilities: { tools: {} }, instructions });

  server.setRequestHandler("tools/list", () => ({ tools: tools.map(({ listed }) => listed) }));
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq: { signal } }) => {
    const { tool } = tools.find(({ listed }) => listed.name === params.name) ?? {};
    if (!tool) {
      const names = tools.map(({ listed }) => listed.name).join(", ");
      const text = escapeLine(`There is no tool ${quote(params.name)}. The tools are ${names}.`);
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, text);
    }
    // Taken on arrival: a call that waits its turn was still written without the results of those ahead of it.
    return callTool(tool, params.arguments ?? {}, workspace, {
      signal,
      maxTokens,
      turn: { audience: "model", asOf: workspace.ledger.now },
    });
  });
  return server;
}

/** Serves one client on stdin and stdout. Closing the connection aborts the calls that are running. */
export function serveMcp(options: McpOptions, onerror: (error: Error) => void) {
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: MAX_MESSAGE_BYTES });
  const connection = serveStdio(() => createServer(options), { transport, onerror });
  const { onmessage } = transport;
  transport.onmessage = (message) => {
    // Only this version has batches, which the SDK drops unanswered. Its clients know the one before it, not those after.
    if (isInitializeRequest(message) && message.params.protocolVersion === "2025-03-26") {
      message.params.protocolVersion = "2024-11-05";
    }
    onmessage?.(message);
  };
  const closed = new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
  });
  return { closed, close: () => connection.close() };
}

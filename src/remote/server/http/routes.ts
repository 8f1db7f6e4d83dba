import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { messageOf } from "../../../base/tool-error.ts";
import { Rejection } from "../../protocol/rejection.ts";
import type { Gate } from "../access/gate.ts";
import type { Log } from "../log.ts";
import { GUARD_HEADERS, servePage } from "./page.ts";

interface RoutesOptions {
  gate: Gate;
  hasPage: boolean;
  isReady(): boolean;
  /** Shows the user's own programs that this is the server of their record. */
  prove(challenge: string, port: number | undefined): string | undefined;
  log: Log;
}

function answer(response: ServerResponse, status: number, body: object): void {
  const headers = { ...GUARD_HEADERS, "content-type": "application/json", connection: "close" };
  response.writeHead(status, headers).end(JSON.stringify(body));
}

/** Plain HTTP. No route tells anything of a session: that takes a socket, and the checks of its `hello`. */
export function createRoutes({ gate, hasPage, isReady, prove, log }: RoutesOptions): RequestListener {
  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = "", query] = (request.url ?? "").split("?", 2);
    if (path === "/healthz") {
      const challenge = new URLSearchParams(query).get("challenge");
      const proof = challenge === null ? undefined : prove(challenge, request.socket.localPort);
      return answer(response, isReady() ? 200 : 503, { status: isReady() ? "ready" : "starting", proof });
    }
    // A proxy that drops Upgrade leaves the rest of the handshake.
    if (!hasPage || request.headers["sec-websocket-key"] !== undefined) {
      return answer(response, 426, { error: "This is a WebSocket server. Attach with pi-client." });
    }
    gate.checkOrigin(request.headers);
    gate.checkHost(request.headers);
    if (request.method !== "GET" && request.method !== "HEAD") {
      return answer(response.setHeader("allow", "GET, HEAD"), 405, { error: "The page takes only GET." });
    }
    if (!(await servePage(path, request, response))) answer(response, 404, { error: 'The page is at "/".' });
  }

  return (request, response) => {
    route(request, response).catch((error) => {
      if (error instanceof Rejection) return answer(response, 403, { error: error.message });
      log(`Cannot serve the page: ${messageOf(error)}`);
      answer(response, 500, { error: 'The page could not be served. See "pi-server logs".' });
    });
  };
}

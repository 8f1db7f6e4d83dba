import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, STATUS_CODES } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { type ServerOptions as SocketOptions, WebSocketServer } from "ws";
import { errnoOf, messageOf } from "../../base/tool-error.ts";
import { LIMITS, type Limits } from "../protocol/limits.ts";
import { Refusal } from "../protocol/refusal.ts";
import { ExplainingSocket, serveConnection } from "./connection.ts";
import { createGate, type GateOptions } from "./gate.ts";
import { describePeer } from "./peer.ts";
import { createSession } from "./session.ts";
import { createSupervisor, RESTARTS, type SupervisorOptions } from "./supervisor.ts";

const GOING_AWAY = 1001;
const CLOSE_MS = 1000;
const LOG_LINES_A_MINUTE = 60;

export interface ServerOptions extends Omit<SupervisorOptions, "restarts">, Omit<GateOptions, "limits"> {
  host: string;
  port: number;
  tls: { cert: Buffer; key: Buffer } | undefined;
  uiTimeoutMs: number;
  limits?: Limits;
  restarts?: typeof RESTARTS;
}

function listenFailure(error: unknown, { host, port }: ServerOptions): Error {
  const code = errnoOf(error);
  if (code === "EADDRINUSE") {
    return new Error(
      `Port ${port} is in use. Stop what listens there, or choose another with --port (0 takes any free one).`,
    );
  }
  if (code === "EACCES") return new Error(`This user may not listen on port ${port}. Choose a --port above 1023.`);
  return new Error(`Cannot listen on ${host} (${messageOf(error)}). Give --host an address of this machine.`);
}

function refuseUpgrade(stream: Duplex, refusal: Refusal): void {
  const status = refusal.code === "FORBIDDEN_ORIGIN" ? 403 : 503;
  const body = JSON.stringify(refusal.frame);
  const head = [`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, "Connection: close", "Content-Type: application/json"];
  stream.end([...head, `Content-Length: ${Buffer.byteLength(body)}`, "", body].join("\r\n"), () => stream.destroy());
}

/** Strangers cause these lines, and must not be able to fill a disk with them. */
function rationed(log: (line: string) => void): (line: string) => void {
  let minute = 0;
  let lines = 0;
  return (line) => {
    const now = Math.floor(Date.now() / 60_000);
    if (now !== minute) [minute, lines] = [now, 0];
    if (++lines <= LOG_LINES_A_MINUTE) log(line);
  };
}

export function createPiServer(options: ServerOptions) {
  const { limits = LIMITS, restarts = RESTARTS, tls } = options;
  const log = rationed(options.log);
  const gate = createGate({ ...options, limits });
  const session = createSession({ ...options, limits });
  const supervisor = createSupervisor({ ...options, restarts }, session.listener);
  /** Connections that have yet to be admitted, with their addresses. */
  const waiting = new Map<Duplex, string | undefined>();

  const onRequest: RequestListener = (request, response) => {
    const ready = session.isReady();
    const [status, body] =
      request.url?.split("?")[0] === "/healthz"
        ? [ready ? 200 : 503, { status: ready ? "ready" : "starting" }]
        : [426, { error: "This is a WebSocket server. Attach with pi-client." }];
    response.writeHead(status, { "content-type": "application/json", connection: "close" }).end(JSON.stringify(body));
  };
  const timeouts = {
    headersTimeout: limits.helloMs,
    requestTimeout: limits.helloMs,
    connectionsCheckingInterval: 1000,
  };
  const http = tls
    ? createTlsServer({ ...tls, ...timeouts, handshakeTimeout: limits.helloMs }, onRequest)
    : createServer(timeouts, onRequest);
  http.maxConnections = limits.sockets;
  const socketOptions: SocketOptions & { closeTimeout: number } = {
    noServer: true,
    maxPayload: limits.frameBytes,
    autoPong: false,
    closeTimeout: CLOSE_MS,
    WebSocket: ExplainingSocket as SocketOptions["WebSocket"],
  };
  const sockets = new WebSocketServer(socketOptions);

  async function upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    gate.checkOrigin(request.headers);
    const address = request.socket.remoteAddress;
    if ([...waiting.values()].filter((other) => other === address).length >= limits.waitingPerAddress) {
      throw new Refusal("TOO_MANY_CONNECTIONS", "Too many connections from this address have yet to say hello.");
    }
    const stopWaiting = () => waiting.delete(stream);
    waiting.set(stream, address);
    stream.once("close", stopWaiting);
    const peer = await describePeer(request);
    sockets.handleUpgrade(request, stream, head, (socket) =>
      serveConnection({ socket, stream, peer, gate, session, limits, log, onAdmitted: stopWaiting }),
    );
  }

  http.on("upgrade", (request, stream, head) => {
    stream.on("error", () => stream.destroy());
    upgrade(request, stream, head).catch((error) => {
      const refusal = error instanceof Refusal ? error : new Refusal("INTERNAL_ERROR", messageOf(error));
      log(`Refused a connection from ${request.socket.remoteAddress}: ${refusal.code}`);
      refuseUpgrade(stream, refusal);
    });
  });

  return {
    /** Resolves once Pi answers. `ended` rejects if Pi later cannot be kept running. */
    async start(): Promise<{ port: number; ended: Promise<void> }> {
      // The port first: a clash should not cost a start of Pi.
      await once(http.listen(options.port, options.host), "listening").catch((error) => {
        throw listenFailure(error, options);
      });
      http.on("error", (error) => log(`Cannot accept a connection: ${error.message}`));
      const { port } = http.address() as AddressInfo;
      return { port, ...(await supervisor.start()) };
    },

    async stop(): Promise<void> {
      http.close();
      http.closeAllConnections();
      const closed = new Promise((resolve) => sockets.close(resolve));
      for (const socket of sockets.clients) socket.close(GOING_AWAY, "The server is stopping.");
      await Promise.all([supervisor.stop(), closed]);
    },

    piPid: supervisor.pid,
  };
}

import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, STATUS_CODES } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { type ServerOptions as SocketOptions, WebSocketServer } from "ws";
import { errnoOf, messageOf } from "../../base/tool-error.ts";
import { isLoopback } from "../loopback.ts";
import { LIMITS, type Limits } from "../protocol/limits.ts";
import { Rejection } from "../protocol/rejection.ts";
import { RELAY_UPGRADE } from "../relay.ts";
import { createGate, type GateOptions } from "./access/gate.ts";
import { readLinks } from "./access/links.ts";
import { describePeer } from "./access/peer.ts";
import { ExplainingSocket, serveConnection } from "./connection/connection.ts";
import { createLobby } from "./connection/lobby.ts";
import { createRoutes } from "./http/routes.ts";
import { createHub, type HubOptions } from "./hub.ts";
import { rationed } from "./log.ts";
import { createNotifier, type NotifyOptions } from "./notify.ts";
import { RESTARTS, type SupervisorOptions } from "./pi/supervisor.ts";
import { acceptTerminal, placeIn } from "./pi/terminal.ts";
import type { Client } from "./session/client.ts";

const GOING_AWAY = 1001;
const CLOSE_MS = 1000;
const LOG_LINES_A_MINUTE = 60;
const LOOPBACK = "127.0.0.1";

export interface ServerOptions
  extends Omit<SupervisorOptions, "restarts" | "limits">,
    Pick<GateOptions, "token" | "allowedOrigins" | "privateNetwork"> {
  host: string;
  port: number;
  tls: { cert: Buffer; key: Buffer } | undefined;
  uiTimeoutMs: number;
  notify?: NotifyOptions;
  /** Set for many sessions, and the page. */
  many?: HubOptions & { roots: string[]; ownerToken: string; publicUrl?: string };
  /** Answers the challenge of `findRunningServer`. */
  prove?(challenge: string, port: number | undefined): string | undefined;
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

function refuseUpgrade(stream: Duplex, refusal: Rejection): void {
  const status = /^FORBIDDEN|^UNAUTHORIZED/.test(refusal.code) ? 403 : 503;
  const body = JSON.stringify(refusal.frame);
  const head = [`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, "Connection: close", "Content-Type: application/json"];
  stream.end([...head, `Content-Length: ${Buffer.byteLength(body)}`, "", body].join("\r\n"), () => stream.destroy());
}

export function createPiServer(options: ServerOptions) {
  const { limits = LIMITS, restarts = RESTARTS, tls, many, prove = () => undefined } = options;
  const log = rationed(options.log, LOG_LINES_A_MINUTE);
  const pairing = many && { ownerToken: many.ownerToken, isPublic: many.publicUrl !== undefined, links: readLinks };
  const gate = createGate({ ...options, limits, pairing });
  const notices = options.notify && { ...options.notify, hasPage: many !== undefined };
  const notify = notices && createNotifier(notices, rationed(options.log, LOG_LINES_A_MINUTE));
  const settings = { ...options, limits, restarts, notify, roots: many?.roots ?? [] };
  const lobby = createLobby(() => hub, limits, log);
  const hub = createHub(settings, many ?? { maxSessions: 1, idleMs: 0 }, lobby.onChange);
  const routes = createRoutes({ gate, hasPage: many !== undefined, isReady: hub.isReady, prove, log });
  /** Connections that have yet to be admitted, with their addresses. */
  const waiting = new Map<Duplex, string | undefined>();
  const admitted = new Map<Duplex, Client>();
  const listeners: Server[] = [];
  let shutDown = () => {};
  const askedToStop = new Promise<void>((resolve) => {
    // The reply goes out first.
    shutDown = () => setImmediate(resolve);
  });

  const socketOptions: SocketOptions & { closeTimeout: number } = {
    noServer: true,
    maxPayload: limits.frameBytes,
    autoPong: false,
    closeTimeout: CLOSE_MS,
    WebSocket: ExplainingSocket as SocketOptions["WebSocket"],
  };
  const sockets = new WebSocketServer(socketOptions);

  function dropRevoked(): void {
    const valid = new Set(readLinks()?.map(({ id }) => id));
    for (const { grant, dismiss } of admitted.values()) {
      if (grant.link === undefined || valid.has(grant.link)) continue;
      dismiss(new Rejection("UNAUTHORIZED", 'This link was revoked. "pi-server pair" on the server makes a new one.'));
    }
  }

  /** Whoever joins decides what clients are shown and hears what they type, so not even a full link may. */
  function joinTerminal(request: IncomingMessage, stream: Duplex): void {
    const { headers, socket } = request;
    if (!isLoopback(socket.remoteAddress ?? "") || !gate.isOwner(headers.authorization?.replace(/^Bearer /, ""))) {
      throw new Rejection("UNAUTHORIZED", "Only a Pi of the server's own user may join it.");
    }
    hub.join(placeIn(request), (onRecord) => acceptTerminal(stream, limits.recordBytes, log, onRecord));
  }

  async function upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    gate.checkOrigin(request.headers);
    if (request.headers.upgrade === RELAY_UPGRADE) return joinTerminal(request, stream);
    const address = request.socket.remoteAddress;
    const others = [...waiting.keys()].filter((other) => waiting.get(other) === address);
    // The oldest goes: behind a proxy, a refusal of the newest would let silent strangers shut everyone out.
    for (const other of others.slice(0, Math.max(0, others.length + 1 - limits.waitingPerAddress))) {
      waiting.delete(other);
      other.destroy();
    }
    waiting.set(stream, address);
    stream.once("close", () => waiting.delete(stream) || admitted.delete(stream));
    const onJudged = (client?: Client) => waiting.delete(stream) && client && admitted.set(stream, client);
    const peer = await describePeer(request);
    sockets.handleUpgrade(request, stream, head, (socket) =>
      serveConnection({ socket, stream, peer, gate, hub, lobby, limits, log, shutDown, dropRevoked, onJudged }),
    );
  }

  async function listen(address: string, port: number, credentials: ServerOptions["tls"]): Promise<number> {
    const { helloMs } = limits;
    const timeouts = { headersTimeout: helloMs, requestTimeout: helloMs, connectionsCheckingInterval: 1000 };
    const http = credentials
      ? createTlsServer({ ...credentials, ...timeouts, handshakeTimeout: helloMs }, routes)
      : createServer(timeouts, routes);
    listeners.push(http);
    http.maxConnections = limits.sockets;
    http.on("upgrade", (request, stream, head) => {
      stream.on("error", () => stream.destroy());
      upgrade(request, stream, head).catch((error) => {
        const known = error instanceof Rejection;
        log(`Refused a connection from ${request.socket.remoteAddress}: ${known ? error.code : messageOf(error)}`);
        refuseUpgrade(stream, known ? error : new Rejection("INTERNAL_ERROR", "See the server's log."));
      });
    });
    await once(http.listen(port, address), "listening").catch((error) => {
      throw listenFailure(error, options);
    });
    http.on("error", (error) => log(`Cannot accept a connection: ${error.message}`));
    return (http.address() as AddressInfo).port;
  }

  return {
    /** Resolves once the server can be used. `ended` resolves when the owner asks it to, and rejects if it cannot go on. */
    async start() {
      // The port first: a clash should not cost a start of Pi.
      const port = await listen(options.host, options.port, tls);
      const suitsOwner = !tls && [LOOPBACK, "0.0.0.0"].includes(options.host);
      // Plain and on loopback, for the user's own programs.
      const localPort = many && !suitsOwner ? await listen(LOOPBACK, 0, undefined) : port;
      const { ended } = await hub.start();
      return { port, localPort, ended: Promise.race([ended, askedToStop]) };
    },

    async stop() {
      for (const http of listeners) http.close().closeAllConnections();
      // First, so that the clients see their work end and get back what waited.
      await hub.stop();
      const closed = new Promise((resolve) => sockets.close(resolve));
      for (const socket of sockets.clients) socket.close(GOING_AWAY, "The server is stopping.");
      await closed;
    },

    piPid: hub.piPid,
  };
}

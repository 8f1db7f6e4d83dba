import type { Duplex } from "node:stream";
import { type RawData, WebSocket } from "ws";
import { messageOf } from "../../../base/tool-error.ts";
import type { RequestFrame } from "../../protocol/frames.ts";
import { LIMITS, type Limits } from "../../protocol/limits.ts";
import { type OwnerRequest, parseFrame, parseHello } from "../../protocol/parse.ts";
import { Rejection } from "../../protocol/rejection.ts";
import type { Gate } from "../access/gate.ts";
import type { Peer } from "../access/peer.ts";
import { notFound } from "../hub.ts";
import type { Log } from "../log.ts";
import { type Client, encode } from "../session/client.ts";
import { createOutbox } from "../session/outbox.ts";
import type { Session } from "../session/session.ts";
import type { Lobby } from "./lobby.ts";
import { answerRequest, type Services } from "./requests.ts";

const POLICY_VIOLATION = 1008;
const TOO_BIG = 1009;

/** `ws` closes on an oversized frame before it tells anyone, so the coded error has to be sent from here. */
export class ExplainingSocket extends WebSocket {
  override close(code?: number, reason?: string | Buffer): void {
    if (code === TOO_BIG && this.readyState === this.OPEN) {
      const refusal = new Rejection("FRAME_TOO_LARGE", `A frame may hold at most ${LIMITS.frameBytes / 2 ** 20} MiB.`);
      this.send(JSON.stringify(refusal.frame));
    }
    super.close(code, reason);
  }
}

export interface ConnectionOptions extends Services {
  socket: WebSocket;
  /** The stream under `socket`. */
  stream: Duplex;
  peer: Peer;
  gate: Gate;
  lobby: Lobby;
  limits: Limits;
  log: Log;
  /** It has been let in as `client`, or turned away. */
  onJudged(client?: Client): void;
}

/** Serves one socket, from its `hello` to its end. */
export function serveConnection(options: ConnectionOptions): void {
  const { socket, stream, peer, gate, hub, lobby, limits, log, onJudged } = options;
  let client: Client | undefined;
  let session: Session | undefined;
  /** Frames that followed `hello` before its answer went out. */
  const early: (() => void)[] = [];
  let received = 0;
  let openRequests = 0;
  let heard = true;
  let heardAt = Date.now();

  const isConnected = () => socket.readyState === socket.OPEN;
  const dismissIn = (ms: number, refusal: Rejection) => setTimeout(() => dismiss(refusal), ms);
  let deadline = dismissIn(
    limits.helloMs,
    new Rejection("HELLO_TIMEOUT", `Send hello within ${limits.helloMs / 1000} s.`),
  );

  const heartbeat = setInterval(() => {
    if (heard) socket.ping();
    else {
      if (client) client.silentSince = heardAt;
      socket.terminate();
    }
    heard = false;
  }, limits.heartbeatMs);

  function leave(): void {
    clearTimeout(deadline);
    clearInterval(heartbeat);
    if (!client) return;
    session?.detach(client);
    lobby.leave(client);
  }

  function dismiss(refusal: Rejection): void {
    leave();
    onJudged();
    if (!isConnected()) return;
    log(`Closed a connection from ${peer.address}: ${refusal.code}`);
    socket.send(JSON.stringify(refusal.frame));
    socket.close(POLICY_VIOLATION, refusal.code);
  }

  /** Before its first frame, an error ends a connection. */
  function fail(error: unknown, id?: string): void {
    if (!(error instanceof Rejection))
      log(`Internal error: ${error instanceof Error ? error.stack : messageOf(error)}`);
    const refusal = error instanceof Rejection ? error : new Rejection("INTERNAL_ERROR", "See the server's log.");
    if (client?.outbox) client.outbox.send(encode({ ...refusal.frame, id: id ?? refusal.id }));
    else dismiss(refusal);
  }

  function admit(text: string): void {
    const { auth, ...hello } = parseHello(text);
    const grant = gate.checkToken(peer, auth?.token);
    const { onlySession } = grant;
    if (onlySession !== undefined && (hello.session ?? onlySession) !== onlySession)
      throw notFound(hello.session ?? "");
    const readOnly = hello.mode === "ro" || onlySession !== undefined;
    clearTimeout(deadline);
    deadline = dismissIn(
      limits.welcomeMs,
      new Rejection("PI_PROCESS_ERROR", "Pi does not answer. See the server's log."),
    );
    const admitted: Client = {
      key: `${onlySession === undefined ? "full" : grant.link} ${readOnly ? "ro" : "rw"} ${hello.clientId}`,
      ...{ readOnly, grant, hello, isConnected, dismiss, away: hello.away === true },
      open(first, feed) {
        clearTimeout(deadline);
        const onOverrun = () =>
          dismiss(new Rejection("SLOW_CLIENT", "This client fell too far behind. Reconnect to catch up."));
        const outbox = createOutbox({ ...feed, socket, stream, limits, onOverrun });
        for (const frame of first) socket.send(JSON.stringify(frame), outbox.flush);
        admitted.outbox = outbox;
        outbox.flush();
        for (const handle of early.splice(0)) handle();
      },
    };
    client = admitted;
    onJudged(admitted);
    const attach = (found: Session) => {
      session = found;
    };
    (hello.lobby ? lobby.enter(admitted) : hub.open(admitted, attach)).catch(fail);
  }

  function serveRequest(from: Client, request: RequestFrame | OwnerRequest): void {
    const { id, method } = request;
    if (openRequests >= limits.openRequests) {
      throw new Rejection("TOO_MANY_COMMANDS", `Wait for a reply: ${limits.openRequests} requests are open.`);
    }
    openRequests++;
    answerRequest(request, from, session, options)
      .then((data) => from.outbox?.send(Buffer.from(JSON.stringify({ type: "reply", id, method, data }))))
      .catch((error) => fail(error, id))
      .finally(() => openRequests--);
  }

  function obey(from: Client, text: string): void {
    const frame = parseFrame(text);
    try {
      if (frame.type === "ping") from.outbox?.send(encode({ type: "pong" }));
      else if (frame.type === "request") serveRequest(from, frame);
      else if (!session)
        throw new Rejection("INVALID_COMMAND", "This connection is in the lobby. Attach to a session.");
      else if (frame.type === "command") session.command(from, frame.payload);
      else session.answer(from, frame);
    } catch (error) {
      fail(error, frame.type === "command" ? frame.payload.id : "id" in frame ? frame.id : undefined);
    }
  }

  function onMessage(data: RawData, isBinary: boolean): void {
    // A dismissed client may still have frames on their way.
    if (!isConnected()) return;
    try {
      if (client && !client.outbox) {
        early.push(() => onMessage(data, isBinary));
        if (early.length > limits.openCommands || received > 2 * limits.frameBytes) {
          throw new Rejection("TOO_MANY_COMMANDS", "Wait for welcome before sending more.");
        }
      } else if (isBinary) throw new Rejection(client ? "INVALID_FRAME" : "INVALID_HELLO", "Send JSON in text frames.");
      else if (client) obey(client, data.toString());
      else admit(data.toString());
    } catch (error) {
      fail(error);
    }
  }

  socket.on("message", onMessage);
  socket.on("close", leave);
  // `ws` has begun to close the socket with the fitting code.
  socket.on("error", leave);
  socket.on("ping", (data) => {
    // Pongs to a peer that does not read would pile up.
    if (socket.bufferedAmount < limits.socketBytes) socket.pong(data);
  });
  stream.on("data", (chunk: Buffer) => {
    [heard, heardAt] = [true, Date.now()];
    received += chunk.length;
    if (client || received <= limits.helloBytes) return;
    dismiss(new Rejection("FRAME_TOO_LARGE", `hello may hold at most ${limits.helloBytes / 1024} KiB.`));
    // Stop reading, or `ws` would go on collecting the frame until the socket is closed.
    socket.pause();
  });
}

import type { RpcCommand, RpcExtensionUIResponse } from "@earendil-works/pi-coding-agent";
import { isRecord, recordIn } from "../../base/guards.ts";
import { expectation, hasKind, object, oneOf } from "../../base/schema.ts";
import type { ClientFrame, Command, ErrorCode, HelloFrame, RequestFrame } from "./frames.ts";
import { PROTOCOL_VERSION } from "./frames.ts";
import { Rejection } from "./rejection.ts";
import { ARGUMENTS, HELLO, type Narrowed, NOTHING, name, REQUEST_FIELDS } from "./schemas.ts";

/** What `pi-server`'s own commands and the user's Pis ask of the running server. They are no part of the published protocol. */
export type OwnerAsk = { method: "shut_down" | "drop_revoked" } | { method: "give_way"; session: string };
export type OwnerRequest = { type: "request"; id: string } & OwnerAsk;

const REQUESTS = { ...REQUEST_FIELDS, shut_down: NOTHING, drop_revoked: NOTHING, give_way: object({ session: name }) };

const QUERIES = new Set<RpcCommand["type"]>([
  "get_available_models",
  "get_available_thinking_levels",
  "get_commands",
  "get_entries",
  "get_fork_messages",
  "get_last_assistant_text",
  "get_messages",
  "get_session_stats",
  "get_state",
  "get_tree",
]);

/** Whether a command changes nothing: viewers may send it, and it is safe to repeat. */
export function isQuery(command: RpcCommand): boolean {
  return QUERIES.has(command.type);
}

/** Fields that the schema does not name pass, since a later client may add some. */
function check(value: unknown, schema: Narrowed, code: ErrorCode, subject: string, id?: string): void {
  const { fields = {}, required = [], items, minimum = -Infinity, accepts = () => true } = schema;
  if (!hasKind(schema, value) || (typeof value === "number" && value < minimum) || !accepts(value)) {
    throw new Rejection(code, `${subject} must be ${schema.expects ?? expectation(schema)}.`, id);
  }
  if (items) for (const item of value as unknown[]) check(item, items, code, `Each of ${subject}`, id);
  for (const [field, inner] of Object.entries(fields)) {
    const given = (value as Record<string, unknown>)[field];
    if (given !== undefined || required.includes(field)) check(given, inner, code, `"${field}" of ${subject}`, id);
  }
}

function parseObject(data: string, code: ErrorCode): Record<string, unknown> {
  // Not the parser's own message: it quotes the frame, which may hold a token.
  const frame = recordIn(data);
  if (!frame) throw new Rejection(code, 'A frame must be a valid JSON object with a "type".');
  return frame;
}

export function parseHello(data: string): HelloFrame {
  const frame = parseObject(data, "INVALID_HELLO");
  if (frame.type !== "hello" || frame.protocolVersion === undefined) {
    throw new Rejection(
      "INVALID_HELLO",
      'The first frame must be {"type":"hello","protocolVersion":1,"clientId":"..."}.',
    );
  }
  if (frame.protocolVersion !== PROTOCOL_VERSION) {
    throw new Rejection("INCOMPATIBLE_PROTOCOL", `This server speaks protocol version ${PROTOCOL_VERSION} only.`);
  }
  check(frame, HELLO, "INVALID_HELLO", "hello");
  return frame as unknown as HelloFrame;
}

function parseCommand(payload: unknown): Command {
  if (!isRecord(payload)) {
    throw new Rejection("INVALID_COMMAND", '"payload" must be a Pi RPC command, such as {"type":"get_state"}.');
  }
  check(payload, object({}, { id: name }), "INVALID_COMMAND", "a command");
  const { id, type } = payload as { id?: string; type: string };
  check(payload, object({ type: name }, { promptId: name }), "INVALID_COMMAND", "a command", id);
  if (type === "extension_ui_response") {
    throw new Rejection("INVALID_COMMAND", "Send extension_ui_response as a frame of its own, not as a command.", id);
  }
  const shape = (Object.hasOwn(ARGUMENTS, type) && ARGUMENTS[type]) || NOTHING;
  check(payload, shape, "INVALID_COMMAND", type, id);
  const command = payload as RpcCommand;
  if (!isQuery(command)) return command;
  // Viewers send these, so nothing but checked fields reaches Pi.
  const checked = ["id", "type", ...Object.keys(shape.fields ?? {})];
  return Object.fromEntries(checked.map((key) => [key, payload[key]])) as RpcCommand;
}

function parseAnswer(frame: Record<string, unknown>): RpcExtensionUIResponse {
  check(frame, object({ id: name }), "INVALID_FRAME", "extension_ui_response");
  const head = { type: "extension_ui_response", id: frame.id as string } as const;
  if (frame.cancelled === true) return { ...head, cancelled: true };
  if (typeof frame.confirmed === "boolean") return { ...head, confirmed: frame.confirmed };
  if (typeof frame.value === "string") return { ...head, value: frame.value };
  throw new Rejection(
    "INVALID_FRAME",
    'An answer needs a string "value", a boolean "confirmed" or "cancelled":true.',
    head.id,
  );
}

function parseRequest(frame: Record<string, unknown>): RequestFrame | OwnerRequest {
  check(frame, object({ id: name }), "INVALID_FRAME", "a request");
  check(frame, object({ method: oneOf(...Object.keys(REQUESTS)) }), "INVALID_FRAME", "a request", frame.id as string);
  const request = frame as unknown as RequestFrame | OwnerRequest;
  check(frame, REQUESTS[request.method], "INVALID_FRAME", request.method, request.id);
  return request;
}

/** Any frame after `hello`. */
export function parseFrame(data: string): Exclude<ClientFrame, HelloFrame> | OwnerRequest {
  const frame = parseObject(data, "INVALID_FRAME");
  if (frame.type === "ping") return { type: "ping" };
  if (frame.type === "command") return { type: "command", payload: parseCommand(frame.payload) };
  if (frame.type === "extension_ui_response") return parseAnswer(frame);
  if (frame.type === "request") return parseRequest(frame);
  throw new Rejection(
    "INVALID_FRAME",
    'After hello, "type" must be one of command, extension_ui_response, request, ping.',
  );
}

import type { RpcCommand, RpcExtensionUIResponse } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../base/guards.ts";
import {
  type ClientFrame,
  type Command,
  type ErrorCode,
  type HelloFrame,
  PROTOCOL_VERSION,
  type RequestFrame,
  type Requests,
} from "./frames.ts";
import { LIMITS } from "./limits.ts";
import { Refusal } from "./refusal.ts";

const PATH_LENGTH = 4096;

type Rule = [expected: string, accepts: (value: unknown) => boolean];
type Shape = Record<string, Rule>;

const text: Rule = ["a string", (value) => typeof value === "string"];
const flag: Rule = ["true or false", (value) => typeof value === "boolean"];
const name: Rule = [
  `a string of 1 to ${LIMITS.idLength} characters`,
  (value) => typeof value === "string" && value.length > 0 && value.length <= LIMITS.idLength,
];
const path: Rule = [
  `a path of at most ${PATH_LENGTH} characters`,
  (value) => typeof value === "string" && value.length <= PATH_LENGTH && !value.includes("\0"),
];
const count: Rule = [
  `a whole number from 1 to ${LIMITS.pageMessages}`,
  (value) => Number.isInteger(value) && Number(value) >= 1 && Number(value) <= LIMITS.pageMessages,
];
const oneOf = (...values: unknown[]): Rule => [`one of ${values.join(", ")}`, (value) => values.includes(value)];
const optional = ([expected, accepts]: Rule): Rule => [expected, (value) => value === undefined || accepts(value)];

export const isUuid = (value: unknown) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(String(value));
const isImage = (value: unknown) =>
  isRecord(value) && value.type === "image" && typeof value.data === "string" && typeof value.mimeType === "string";

const HELLO: Shape = {
  clientId: name,
  mode: optional(oneOf("rw", "ro")),
  lastSeq: optional(["a whole number, 0 or more", (value) => Number.isSafeInteger(value) && Number(value) >= 0]),
  serverId: optional(name),
  auth: optional([
    '{"type":"token","token":"..."}',
    (value) => isRecord(value) && value.type === "token" && typeof value.token === "string",
  ]),
  takeover: optional(flag),
  updates: optional(flag),
  session: optional(name),
  cwd: optional(path),
  fresh: optional(flag),
  lobby: optional(flag),
  lazy: optional(flag),
  fates: optional(flag),
  away: optional(flag),
  tail: optional(count),
  share: optional(flag),
  clientName: optional(name),
};

/** What `pi-server`'s own commands ask of the running server. They are no part of the published protocol. */
export interface OwnerRequest {
  type: "request";
  id: string;
  method: "shut_down" | "drop_revoked";
}

const REQUESTS: Record<keyof Requests | OwnerRequest["method"], Shape> = {
  list: {},
  rename: { session: name, name: [`${name[0]}, not all blank`, (value) => name[1](value) && /\S/.test(String(value))] },
  stop: { session: name },
  folders: { path },
  history: { before: name, limit: optional(count) },
  files: { query: path },
  search: { query: path },
  fork: { entryId: name, session: ["a UUID", isUuid] },
  fate: { session: name, promptId: name },
  presence: { away: flag },
  unpair: {},
  take_over: {},
  hand_back: {},
  shut_down: {},
  drop_revoked: {},
};

const MESSAGE: Shape = {
  message: text,
  images: optional(["a list of {type, data, mimeType}", (value) => Array.isArray(value) && value.every(isImage)]),
};
const QUEUE_MODE: Shape = { mode: oneOf("all", "one-at-a-time") };

// Pi checks no argument, and stores some of them. A command that is not listed goes through for Pi to judge.
const ARGUMENTS = new Map(
  Object.entries<Shape>({
    prompt: { ...MESSAGE, streamingBehavior: optional(oneOf("steer", "followUp")) },
    steer: MESSAGE,
    follow_up: MESSAGE,
    clear_queue: { own: optional(["a list", Array.isArray]) },
    new_session: { parentSession: optional(text) },
    set_model: { provider: text, modelId: text },
    set_thinking_level: { level: name },
    set_steering_mode: QUEUE_MODE,
    set_follow_up_mode: QUEUE_MODE,
    compact: { customInstructions: optional(text) },
    set_auto_compaction: { enabled: flag },
    set_auto_retry: { enabled: flag },
    bash: { command: text, excludeFromContext: optional(flag) },
    export_html: { outputPath: optional(text) },
    switch_session: { sessionPath: text },
    fork: { entryId: text },
    get_entries: { since: optional(name) },
    set_session_name: { name: text },
  }),
);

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

function check(value: Record<string, unknown>, shape: Shape, code: ErrorCode, subject: string, id?: string): void {
  for (const [field, [expected, accepts]] of Object.entries(shape)) {
    if (!accepts(value[field])) throw new Refusal(code, `"${field}" of ${subject} must be ${expected}.`, id);
  }
}

function parseObject(data: string, code: ErrorCode): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(data);
  } catch {
    // The parser's message quotes the frame, which may hold a token.
    throw new Refusal(code, "The frame is not valid JSON.");
  }
  if (!isRecord(value)) throw new Refusal(code, 'A frame must be a JSON object with a "type".');
  return value;
}

export function parseHello(data: string): HelloFrame {
  const frame = parseObject(data, "INVALID_HELLO");
  if (frame.type !== "hello" || frame.protocolVersion === undefined) {
    throw new Refusal(
      "INVALID_HELLO",
      'The first frame must be {"type":"hello","protocolVersion":1,"clientId":"..."}.',
    );
  }
  if (frame.protocolVersion !== PROTOCOL_VERSION) {
    throw new Refusal("INCOMPATIBLE_PROTOCOL", `This server speaks protocol version ${PROTOCOL_VERSION} only.`);
  }
  check(frame, HELLO, "INVALID_HELLO", "hello");
  return frame as unknown as HelloFrame;
}

function parseCommand(payload: unknown): Command {
  if (!isRecord(payload)) {
    throw new Refusal("INVALID_COMMAND", '"payload" must be a Pi RPC command, such as {"type":"get_state"}.');
  }
  check(payload, { id: optional(name) }, "INVALID_COMMAND", "a command");
  const { id, type } = payload as { id?: string; type: string };
  check(payload, { type: name, promptId: optional(name) }, "INVALID_COMMAND", "a command", id);
  if (type === "extension_ui_response") {
    throw new Refusal("INVALID_COMMAND", "Send extension_ui_response as a frame of its own, not as a command.", id);
  }
  const shape = ARGUMENTS.get(type) ?? {};
  check(payload, shape, "INVALID_COMMAND", type, id);
  const command = payload as RpcCommand;
  if (!isQuery(command)) return command;
  // Viewers send these, so nothing but checked fields reaches Pi.
  return Object.fromEntries(["id", "type", ...Object.keys(shape)].map((key) => [key, payload[key]])) as RpcCommand;
}

function parseAnswer(frame: Record<string, unknown>): RpcExtensionUIResponse {
  check(frame, { id: name }, "INVALID_FRAME", "extension_ui_response");
  const head = { type: "extension_ui_response", id: frame.id as string } as const;
  if (frame.cancelled === true) return { ...head, cancelled: true };
  if (typeof frame.confirmed === "boolean") return { ...head, confirmed: frame.confirmed };
  if (typeof frame.value === "string") return { ...head, value: frame.value };
  throw new Refusal(
    "INVALID_FRAME",
    'An answer needs a string "value", a boolean "confirmed" or "cancelled":true.',
    head.id,
  );
}

function parseRequest(frame: Record<string, unknown>): RequestFrame | OwnerRequest {
  check(frame, { id: name }, "INVALID_FRAME", "a request");
  check(frame, { method: oneOf(...Object.keys(REQUESTS)) }, "INVALID_FRAME", "a request", frame.id as string);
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
  throw new Refusal(
    "INVALID_FRAME",
    'After hello, "type" must be one of command, extension_ui_response, request, ping.',
  );
}

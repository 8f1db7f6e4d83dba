import type { RpcCommand, RpcResponse } from "@earendil-works/pi-coding-agent";
import { LRUCache } from "lru-cache";
import type { Command, ServerFrame, WelcomeFrame } from "../../protocol/frames.ts";
import type { Limits } from "../../protocol/limits.ts";
import { startsRun } from "../../protocol/live.ts";
import { isQuery } from "../../protocol/parse.ts";
import { Rejection } from "../../protocol/rejection.ts";
import { LABEL_COMMAND } from "../pi/hooks.ts";
import type { PiSource } from "../pi/source.ts";
import { type Client, encode } from "./client.ts";
import type { PromptTracker } from "./prompts.ts";
import type { Addressing, ReplayBuffer } from "./replay.ts";
import type { Roster } from "./roster.ts";

const REMEMBERED_CLIENTS = 1024;

interface CommandsOptions {
  replay: ReplayBuffer;
  roster: Roster;
  /** None while a terminal follows them. */
  prompts(): PromptTracker | undefined;
  limits: Pick<Limits, "openCommands">;
  publish(frame: ServerFrame, delivery: Addressing): void;
  /** A command may have changed Pi's state, which no event announces. */
  onChange(): void;
}

/** A command that has arrived and has no answer yet. */
export interface Open {
  client: Client;
  command: Command;
  /** The id that Pi knows it by: clients choose their ids, so two may choose the same. */
  piId?: string;
  /** A stop came after it. */
  stopped?: boolean;
}

/** Carries commands to Pi, and each response back to the client that asked, also across its reconnects. */
export function createCommands({ replay, roster, prompts, limits, publish, onChange }: CommandsOptions) {
  const open = new Set<Open>();
  const lastReceived = new LRUCache<string, { id: string | null }>({ max: REMEMBERED_CLIENTS });

  const openOf = (key: string) => [...open].filter(({ client }) => client.key === key);

  function endShell({ id, command, excludeFromContext }: RpcCommand & { type: "bash" }, response: RpcResponse): void {
    const failure = { output: response.success ? "" : response.error, exitCode: 1, cancelled: false, truncated: false };
    const result = response.success && response.command === "bash" ? response.data : failure;
    const message = { role: "bashExecution", command, excludeFromContext, ...result, timestamp: Date.now() } as const;
    publish({ type: "shell_end", seq: replay.newest() + 1, id, message }, { update: true });
  }

  function amended({ id, own }: Command, response: RpcResponse): RpcResponse {
    if (response.success && response.command === "get_commands") {
      response.data.commands = response.data.commands.filter(({ name }) => name !== LABEL_COMMAND);
    }
    if (response.success && response.command === "clear_queue") {
      const others = prompts()?.onCleared(response.data, own);
      if (own && others) Object.assign(response.data, { others });
    }
    return { ...response, id };
  }

  function respond(entry: Open, response: RpcResponse): void {
    const { client, command } = entry;
    open.delete(entry);
    if (command.type === "bash") endShell(command, response);
    const payload = amended(command, response);
    const frame: ServerFrame = { type: "event", seq: replay.newest() + 1, payload };
    if (client.readOnly) {
      // Not kept, or a viewer's queries could push the writer's replay out of the buffer.
      replay.append();
      roster.flush();
      roster.get(client.key)?.outbox?.send(encode(frame));
    } else publish(frame, { to: client.key });
    prompts()?.onResponse(command, response);
    if (!isQuery(command)) onChange();
  }

  return {
    /** From here on it is answered, by `send` or by `refuse`. */
    accept(client: Client, command: Command): Open {
      const { id } = command;
      if (openOf(client.key).length >= limits.openCommands) {
        throw new Rejection("TOO_MANY_COMMANDS", `Wait for a response: ${limits.openCommands} commands are open.`);
      }
      if (id !== undefined && !isQuery(command)) lastReceived.set(client.key, { id });
      const entry = { client, command };
      open.add(entry);
      return entry;
    },

    /** Throws if the command cannot be passed on. */
    send(source: PiSource, entry: Open): void {
      const { command } = entry;
      try {
        entry.piId = source.request(command, (response) => {
          respond(entry, response);
          // Pi takes a while to begin a run, and an abort in that time finds none.
          if (entry.stopped && startsRun(response)) source.request({ type: "abort" }, () => {});
        });
      } catch (error) {
        throw error instanceof RangeError
          ? new Rejection("INVALID_COMMAND", "The command is nested too deeply.")
          : error;
      }
      prompts()?.onCommand(command);
      if (command.type !== "bash") return;
      const shell = { id: command.id, command: command.command, excludeFromContext: command.excludeFromContext };
      publish({ type: "shell_start", seq: replay.newest() + 1, ...shell }, { update: true });
    },

    refuse(entry: Open, { frame }: Rejection): void {
      open.delete(entry);
      roster.get(entry.client.key)?.outbox?.send(encode({ ...frame, id: entry.command.id }));
    },

    /** Those that change something. */
    unanswered: () => [...open].filter(({ command }) => !isQuery(command)),

    /** The id that a client gave to the command that Pi knows as `piId`. */
    originalId: (piId: string) => ([...open].find((entry) => entry.piId === piId)?.command ?? { id: piId }).id,

    /** Tells a returning writer which of its commands arrived, so that it need never send one twice. */
    receiptFor({ key, readOnly }: Client): WelcomeFrame["commands"] {
      if (readOnly) return undefined;
      const last = lastReceived.get(key);
      lastReceived.set(key, last ?? { id: null });
      return last && { last: last.id, unanswered: openOf(key).flatMap(({ command }) => command.id ?? []) };
    },
  };
}

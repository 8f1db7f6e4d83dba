import type { RpcCommand, RpcResponse } from "@earendil-works/pi-coding-agent";
import type { ServerFrame, WelcomeFrame } from "../../protocol/frames.ts";
import type { Limits } from "../../protocol/limits.ts";
import { isQuery } from "../../protocol/parse.ts";
import { Refusal } from "../../protocol/refusal.ts";
import type { PiProcess } from "../pi/process.ts";
import { type Client, encode } from "./client.ts";
import type { Delivery, Journal } from "./journal.ts";
import type { Roster } from "./roster.ts";

const REMEMBERED_CLIENTS = 1024;

interface CommandsOptions {
  journal: Journal;
  roster: Roster;
  limits: Pick<Limits, "openCommands">;
  publish(frame: ServerFrame, delivery: Delivery): void;
  /** A command may have changed Pi's state, which no event announces. */
  onChange(): void;
}

/** Carries commands to Pi, and each response back to the client that asked, also across its reconnects. */
export function createCommands({ journal, roster, limits, publish, onChange }: CommandsOptions) {
  /** By the id that Pi knows them by: clients choose their ids, so two may choose the same. */
  const open = new Map<string, { key: string; id: string | undefined; changes: boolean }>();
  const lastReceived = new Map<string, string | null>();

  const openOf = (key: string) => [...open.values()].filter((command) => command.key === key);

  function remember(key: string, id: string | null): void {
    lastReceived.delete(key);
    lastReceived.set(key, id);
    const [oldest] = lastReceived.keys();
    if (oldest !== undefined && lastReceived.size > REMEMBERED_CLIENTS) lastReceived.delete(oldest);
  }

  function endShell({ id, command, excludeFromContext }: RpcCommand & { type: "bash" }, response: RpcResponse): void {
    const failure = { output: response.success ? "" : response.error, exitCode: 1, cancelled: false, truncated: false };
    const result = response.success && response.command === "bash" ? response.data : failure;
    const message = { role: "bashExecution", command, excludeFromContext, ...result, timestamp: Date.now() } as const;
    publish({ type: "shell_end", seq: journal.newest() + 1, id, message }, { update: true });
  }

  function respond({ key, readOnly }: Client, payload: RpcResponse): void {
    const frame: ServerFrame = { type: "event", seq: journal.newest() + 1, payload };
    if (readOnly) {
      // Not kept, or a viewer's queries could push the writer's replay out of the journal.
      journal.append();
      roster.flush();
      roster.get(key)?.outbox?.send(encode(frame));
    } else publish(frame, { to: key });
  }

  return {
    send(pi: PiProcess | undefined, client: Client, command: RpcCommand): void {
      const { id } = command;
      if (!pi) throw new Refusal("PI_PROCESS_ERROR", "Pi is restarting. Send the command again in a moment.", id);
      if (openOf(client.key).length >= limits.openCommands) {
        throw new Refusal("TOO_MANY_COMMANDS", `Wait for a response: ${limits.openCommands} commands are open.`, id);
      }
      let piId: string;
      try {
        piId = pi.request(command, (response) => {
          open.delete(piId);
          if (command.type === "bash") endShell(command, response);
          respond(client, { ...response, id });
          if (!isQuery(command)) onChange();
        });
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
        throw new Refusal("INVALID_COMMAND", "The command is nested too deeply.", id);
      }
      open.set(piId, { key: client.key, id, changes: !isQuery(command) });
      if (id !== undefined && !isQuery(command)) remember(client.key, id);
      if (command.type === "bash") {
        const shell = { id, command: command.command, excludeFromContext: command.excludeFromContext };
        publish({ type: "shell_start", seq: journal.newest() + 1, ...shell }, { update: true });
      }
    },

    isBusy: () => [...open.values()].some(({ changes }) => changes),

    /** The id that a client gave to the command that Pi knows as `piId`. */
    originalId: (piId: string) => (open.has(piId) ? open.get(piId)?.id : piId),

    /** Tells a returning writer which of its commands arrived, so that it need never send one twice. */
    receiptFor({ key, readOnly }: Client): WelcomeFrame["commands"] {
      if (readOnly) return undefined;
      const last = lastReceived.get(key);
      remember(key, last ?? null);
      return last === undefined ? undefined : { last, unanswered: openOf(key).flatMap(({ id }) => id ?? []) };
    },
  };
}

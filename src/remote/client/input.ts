import { nearestNames } from "../../base/nearest.ts";
import { messageOf } from "../../base/tool-error.ts";
import { OWN_COMMANDS, type Surface, serverCommands } from "./commands.ts";
import type { Prompt } from "./prompts.ts";
import type { Remote } from "./remote.ts";
import { describeWriter } from "./wording.ts";

/** A path such as /etc/hosts does not match. */
const SLASH_COMMAND = /^\/([^\s/]+)(?:\s+(.*))?$/s;
const SHELL_COMMAND = /^(!!?)\s*(.+)$/s;
/** They need no server. */
export const LOCAL_COMMANDS = ["help", "quit", "session"];

/** What a prompt does during a run: join it at the next step, or wait for its end. */
export type Behaviour = "steer" | "followUp";

/** Turns what the user does into commands. Each resolves to whether it worked: a failure is shown, not thrown. */
export interface Input {
  /** With the draft's pictures. What fails goes back to the draft. */
  submit(typed: string, behaviour?: Behaviour): Promise<boolean>;
  /** One of the client's own commands, as a key or a button starts it. */
  command(name: string): Promise<boolean>;
  /** A command of the session's extensions, as a button starts it. The draft stays as it is. */
  send(command: string): Promise<boolean>;
  cycle(type: "cycle_model" | "cycle_thinking_level"): Promise<boolean>;
  editQueue(): Promise<boolean>;
  /** Stops all that is going on. False if nothing is. */
  interrupt(): boolean;
}

export const isCommand = (text: string) => SLASH_COMMAND.test(text.trim()) || SHELL_COMMAND.test(text.trim());

export function isBusy(remote: Remote): boolean {
  const { running, compaction, shells, dialogs } = remote.view().live;
  const isStarting = remote.prompts.read().sent.some(({ state }) => state === "held");
  return running || isStarting || compaction !== undefined || shells.length + dialogs.length > 0;
}

export function createInput(remote: Remote, surface: Surface): Input {
  const { prompts } = remote;
  /** The last text that was refused as a command. Sent again, it is a prompt. */
  let doubted: string | undefined;

  function doubt(text: string, reason: string): never {
    doubted = text;
    throw new Error(`${reason} To send it as text, send it again.`);
  }

  /** Pi would hand a mistyped command to the model. */
  async function checkCommand(text: string, name: string): Promise<void> {
    const names = (await serverCommands(remote)).map((command) => command.name);
    if (names.includes(name)) return;
    const [near] = nearestNames(name, [...names, ...OWN_COMMANDS.map((command) => command.name)]);
    doubt(text, `There is no command /${name}.${near ? ` Did you mean /${near}?` : ""} /help lists them.`);
  }

  function checkAllowed(writes: boolean): void {
    const view = remote.view();
    if (view.access === "view") throw new Error("This client is read-only: it can watch, and change nothing.");
    if (view.connection !== "connected") throw new Error("Not sent: the session is out of reach just now.");
    if (writes && !view.control.writing)
      throw new Error(`Not sent: ${describeWriter(view)}. /takeover lets you write.`);
  }

  function ownCommand(name: string) {
    const own = OWN_COMMANDS.find((candidate) => candidate.name === name);
    if (!LOCAL_COMMANDS.includes(name)) checkAllowed(!own || own.writes === true);
    return own;
  }

  /** Throws while the prompt is still this client's. The function that it gives hands the prompt over. */
  async function prepare(prompt: Prompt, streamingBehavior: Behaviour): Promise<() => unknown> {
    const { text } = prompt;
    const images = prompt.images.length > 0 ? await prompts.picturesOf(prompt) : undefined;
    const [, name = "", argument = ""] = (text !== doubted && SLASH_COMMAND.exec(text)) || [];
    const [, bangs, command] = SHELL_COMMAND.exec(text) ?? [];
    const own = ownCommand(name);
    doubted = undefined;
    if (images && (own || command)) throw new Error("Not sent: a picture goes with a prompt, not a command.");
    if (own && argument && !own.argumentHint) doubt(text, `/${name} takes nothing after it.`);
    if (command) return () => prompts.deliver(prompt, { type: "bash", command, excludeFromContext: bangs === "!!" });
    if (name && !own) await checkCommand(text, name);
    if (!own) return () => prompts.deliver(prompt, { type: "prompt", message: text, images, streamingBehavior });
    return async () => {
      prompts.settle(prompt.id, "taken");
      try {
        await own.run(remote, surface, argument);
      } catch (error) {
        prompts.restore(prompt);
        throw error;
      }
    };
  }

  async function attempt(action: () => unknown): Promise<boolean> {
    try {
      await action();
      return true;
    } catch (error) {
      remote.notify("error", messageOf(error));
      return false;
    }
  }

  const change = (action: () => Promise<unknown>) =>
    attempt(() => {
      checkAllowed(true);
      return action();
    });

  return {
    // Always with a behaviour: a run may have started since the last frame.
    async submit(typed, behaviour = "steer") {
      if (typed.trim() === "" && prompts.read().images.length === 0) return true;
      const prompt = prompts.take(typed.trim());
      return attempt(async () => {
        const handOver = await prepare(prompt, behaviour).catch((error) => {
          prompts.settle(prompt.id, "returned");
          throw error;
        });
        await handOver();
      });
    },

    interrupt() {
      if (!isBusy(remote)) return false;
      // The queue first: Pi would go on with it after the abort.
      const stop = (type: "abort" | "abort_bash") => remote.request({ type });
      void change(() => Promise.all([prompts.takeBack(), stop("abort_bash"), stop("abort")]));
      return true;
    },

    command: (name) => attempt(() => ownCommand(name)?.run(remote, surface, "")),
    send: (message) => change(() => remote.request({ type: "prompt", message })),
    editQueue: () => change(prompts.takeBack),
    cycle: (type) => change(() => remote.request({ type })),
  };
}

import type { ImageContent } from "@earendil-works/pi-ai";
import { nearestNames } from "../../base/nearest.ts";
import { messageOf } from "../../base/tool-error.ts";
import { OWN_COMMANDS, type Surface, serverCommands } from "./commands.ts";
import type { Remote } from "./remote.ts";
import { describeWriter } from "./wording.ts";

/** A path such as /etc/hosts does not match. */
const SLASH_COMMAND = /^\/([^\s/]+)(?:\s+(.*))?$/s;
const SHELL_COMMAND = /^(!!?)\s*(.+)$/s;
/** They need no server. */
const LOCAL_COMMANDS = ["help", "quit", "session"];

/** What a prompt does during a run: join it at the next step, or wait for its end. */
export type Behaviour = "steer" | "followUp";

/** Turns what the user does into commands. Each resolves to whether it worked: a failure is shown, not thrown. */
export interface Input {
  /** Text that fails is given back. */
  submit(typed: string, behaviour?: Behaviour, images?: ImageContent[]): Promise<boolean>;
  /** One of the client's own commands, as a key or a button starts it. */
  command(name: string): Promise<boolean>;
  cycle(type: "cycle_model" | "cycle_thinking_level"): Promise<boolean>;
  editQueue(): Promise<boolean>;
  /** Stops what is running. False if nothing is. */
  interrupt(): boolean;
}

export const isCommand = (text: string) => SLASH_COMMAND.test(text.trim()) || SHELL_COMMAND.test(text.trim());

export function createInput(remote: Remote, surface: Surface): Input {
  /** Pi would hand a mistyped command to the model. */
  async function checkCommand(name: string): Promise<void> {
    const names = (await serverCommands(remote)).map((command) => command.name);
    if (names.includes(name)) return;
    const [near] = nearestNames(name, [...names, ...OWN_COMMANDS.map((command) => command.name)]);
    throw new Error(`There is no /${name} here.${near ? ` Did you mean /${near}?` : ""} /help lists the commands.`);
  }

  function checkAllowed(writes: boolean): void {
    const view = remote.view();
    if (view.access === "view") throw new Error("This client is read-only: it can watch, and change nothing.");
    if (view.connection !== "connected") throw new Error("Not sent: the session is out of reach just now.");
    if (writes && !view.control.writing)
      throw new Error(`Not sent: ${describeWriter(view)}. /takeover lets you write.`);
  }

  async function run(text: string, streamingBehavior?: Behaviour, images?: ImageContent[]): Promise<unknown> {
    const [, name = "", argument = ""] = SLASH_COMMAND.exec(text) ?? [];
    const [, bangs, command] = SHELL_COMMAND.exec(text) ?? [];
    const own = OWN_COMMANDS.find((candidate) => candidate.name === name);
    if (!LOCAL_COMMANDS.includes(name)) checkAllowed(!own || own.writes === true);
    if (images?.length && (own || command)) throw new Error("Not sent: a picture goes with a prompt, not a command.");
    if (own && argument && !own.argumentHint) throw new Error(`Not sent: /${name} takes nothing after it.`);
    if (own) return own.run(remote, surface, argument);
    if (command) return remote.request({ type: "bash", command, excludeFromContext: bangs === "!!" });
    if (name) await checkCommand(name);
    return remote.request({ type: "prompt", message: text, images, streamingBehavior });
  }

  async function attempt(action: () => Promise<unknown>): Promise<boolean> {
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

  async function takeQueue(): Promise<void> {
    const queue = await remote.request({ type: "clear_queue" });
    const texts = queue ? [...queue.steering, ...queue.followUp] : [];
    if (texts.length > 0) surface.restore(texts.join("\n\n"));
  }

  return {
    // Always with a behaviour: a run may have started since the last frame.
    async submit(typed, behaviour = "steer", images = undefined) {
      const text = typed.trim();
      const worked = (text === "" && !images?.length) || (await attempt(() => run(text, behaviour, images)));
      if (!worked) surface.restore(text);
      return worked;
    },

    interrupt() {
      const { running, compaction, shells } = remote.view().live;
      // The queue first: Pi would go on with it after the abort.
      if (running || compaction) void change(() => Promise.all([takeQueue(), remote.request({ type: "abort" })]));
      else if (shells.length > 0) void change(() => remote.request({ type: "abort_bash" }));
      else return false;
      return true;
    },

    command: (name) => attempt(() => run(`/${name}`)),
    editQueue: () => change(takeQueue),
    cycle: (type) => change(() => remote.request({ type })),
  };
}

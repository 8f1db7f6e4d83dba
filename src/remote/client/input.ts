import { nearestNames } from "../../base/nearest.ts";
import { messageOf } from "../../base/tool-error.ts";
import type { Remote } from "./remote.ts";

/** What the full screen and the line mode each do in their own way. */
export interface Surface {
  /** The index chosen, or undefined if none was. */
  choose(title: string, options: string[]): Promise<number | undefined>;
  /** Gives back text that was not sent. */
  restore(text: string): void;
  /** A part of /help. */
  keys(): string;
}

export const OWN_COMMANDS = [
  { name: "model", argumentHint: "[name]", description: "Choose the model" },
  { name: "thinking", argumentHint: "[level]", description: "Choose the thinking level" },
  { name: "new", description: "Start a new session" },
  { name: "compact", argumentHint: "[focus]", description: "Summarise the context" },
  { name: "help", description: "Show commands and keys" },
  { name: "quit", description: "Detach; the session goes on" },
];

/** A path such as /etc/hosts does not match. */
const SLASH_COMMAND = /^\/([^\s/]+)(?:\s+(.*))?$/s;

export type Input = ReturnType<typeof createInput>;

/** Turns what the user types into commands. */
export function createInput(remote: Remote, surface: Surface) {
  const serverCommands = async () => (await remote.request({ type: "get_commands" }))?.commands ?? [];

  /** The candidate that `wanted` names, or the user's choice among those that it could mean. */
  async function pick<T>(what: string, wanted: string, candidates: T[], namesOf: (candidate: T) => string[]) {
    const fitting = (fits: (name: string) => boolean) =>
      candidates.filter((candidate) => namesOf(candidate).some((name) => fits(name.toLowerCase())));
    const exact = fitting((name) => name === wanted.toLowerCase());
    const matches = exact.length > 0 ? exact : fitting((name) => name.includes(wanted.toLowerCase()));
    if (matches.length === 0) throw new Error(`No ${what} matches "${wanted}". Leave the name out to see them all.`);
    if (wanted && matches.length === 1) return matches[0];
    const labels = matches.map((match) => namesOf(match)[0] ?? "");
    return matches[(await surface.choose(`Choose a ${what}`, labels)) ?? -1];
  }

  async function chooseModel(wanted: string): Promise<void> {
    const models = (await remote.request({ type: "get_available_models" }))?.models ?? [];
    const model = await pick("model", wanted, models, ({ provider, id, name }) => [`${provider}/${id}`, id, name]);
    if (!model) return;
    await remote.request({ type: "set_model", provider: model.provider, modelId: model.id });
    remote.notify("info", `Model: ${model.name}`);
  }

  async function chooseThinking(wanted: string): Promise<void> {
    const levels = (await remote.request({ type: "get_available_thinking_levels" }))?.levels ?? [];
    const level = await pick("thinking level", wanted, levels, (name) => [name]);
    if (!level) return;
    await remote.request({ type: "set_thinking_level", level });
    remote.notify("info", `Thinking level: ${level}`);
  }

  async function showHelp(): Promise<void> {
    const theirs = remote.view().connection === "connected" ? await serverCommands() : [];
    const rows = [
      ...[...OWN_COMMANDS, ...theirs].map((command) => [
        `/${command.name} ${"argumentHint" in command ? command.argumentHint : ""}`,
        command.description?.split("\n")[0]?.slice(0, 100) ?? "",
      ]),
      ["!command", "Run it on the server; !! hides it from the model"],
    ];
    remote.notify(
      "info",
      [...rows.map(([usage, text]) => `${usage?.padEnd(18)} ${text}`), "", surface.keys()].join("\n"),
    );
  }

  /** Pi would hand a mistyped command to the model. */
  async function checkCommand(name: string): Promise<void> {
    const names = (await serverCommands()).map((command) => command.name);
    if (names.includes(name)) return;
    const [near] = nearestNames(name, [...names, ...OWN_COMMANDS.map((command) => command.name)]);
    throw new Error(`There is no /${name} here.${near ? ` Did you mean /${near}?` : ""} /help lists the commands.`);
  }

  function checkWritable(): void {
    if (remote.readOnly) throw new Error("This client is read-only. Connect without --read-only to take part.");
    if (remote.view().connection !== "connected") throw new Error("Not sent: the session is out of reach just now.");
  }

  async function run(text: string, streamingBehavior: "steer" | "followUp"): Promise<unknown> {
    const [, name, argument = ""] = SLASH_COMMAND.exec(text) ?? [];
    if (name === "quit") return remote.close();
    if (name === "help") return showHelp();
    checkWritable();
    if (name === "model") return chooseModel(argument);
    if (name === "thinking") return chooseThinking(argument);
    if (name === "new") return remote.request({ type: "new_session" });
    if (name === "compact") return remote.request({ type: "compact", customInstructions: argument || undefined });
    const [, bangs, command] = /^(!!?)\s*(.*)$/s.exec(text) ?? [];
    if (command) return remote.request({ type: "bash", command, excludeFromContext: bangs === "!!" });
    if (name) await checkCommand(name);
    // Always with a behaviour: a run may have started since the last frame.
    return remote.request({ type: "prompt", message: text, streamingBehavior });
  }

  /** Resolves to whether it worked. A failure is shown, not thrown. */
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
      checkWritable();
      return action();
    });

  async function takeQueue(): Promise<void> {
    const queue = await remote.request({ type: "clear_queue" });
    const texts = queue ? [...queue.steering, ...queue.followUp] : [];
    if (texts.length > 0) surface.restore(texts.join("\n\n"));
  }

  return {
    serverCommands,

    async submit(typed: string, behaviour: "steer" | "followUp" = "steer"): Promise<boolean> {
      const text = typed.trim();
      const worked = text === "" || (await attempt(() => run(text, behaviour)));
      if (!worked) surface.restore(text);
      return worked;
    },

    /** Stops what is running. False if nothing is. */
    interrupt(): boolean {
      const { running, compaction, shells } = remote.view().live;
      // The queue first: Pi would go on with it after the abort.
      if (running || compaction) void change(() => Promise.all([takeQueue(), remote.request({ type: "abort" })]));
      else if (shells.length > 0) void change(() => remote.request({ type: "abort_bash" }));
      else return false;
      return true;
    },

    editQueue: () => change(takeQueue),
    chooseModel: () => change(() => chooseModel("")),
    cycle: (type: "cycle_model" | "cycle_thinking_level") => change(() => remote.request({ type })),
  };
}

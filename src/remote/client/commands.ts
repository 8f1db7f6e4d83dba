// The slash commands that a client carries out itself. Pi's own do not work over RPC.
import type { RpcCommand } from "@earendil-works/pi-coding-agent";
import { plural } from "../../base/plural.ts";
import type { Remote } from "./remote.ts";
import { newId } from "./uplink.ts";
import { describeAge, describeSession, titleOf } from "./wording.ts";

export interface Choice {
  label: string;
  detail?: string;
  /** It is the one in use. */
  current?: boolean;
}

/** What the full screen, line mode and the page each do in their own way. */
export interface Surface {
  /** The index chosen, or undefined if none was. */
  choose(title: string, choices: Choice[]): Promise<number | undefined>;
  /** Shows a table of two columns. */
  list(title: string, rows: [string, string][]): void;
  /** Each key, and what it does. */
  keys(): [string, string][];
}

export interface CommandLabel {
  name: string;
  argumentHint?: string;
  description?: string;
}

interface OwnCommand extends CommandLabel {
  /** It changes the session, so only the writer may run it. */
  writes?: true;
  run(remote: Remote, surface: Surface, argument: string): unknown;
}

/** The choices that hold every word typed, each with its place in the whole list. */
export function filterChoices(choices: Choice[], typed: string): (Choice & { index: number })[] {
  const words = typed.toLowerCase().split(/\s+/);
  return choices
    .map((choice, index) => ({ ...choice, index }))
    .filter(({ label, detail = "" }) => words.every((word) => `${label} ${detail}`.toLowerCase().includes(word)));
}

/** The candidate that `wanted` names, or the user's choice among those that it could mean. */
async function pick<Candidate extends Choice & { alias?: string }>(
  surface: Surface,
  what: string,
  wanted: string,
  candidates: Candidate[],
): Promise<Candidate | undefined> {
  if (candidates.length === 0) throw new Error(`There is no ${what} to choose.`);
  const fitting = (fits: (name: string) => boolean) =>
    candidates.filter(({ label, detail, alias }) =>
      [label, detail, alias].some((name) => name && fits(name.toLowerCase())),
    );
  const exact = fitting((name) => name === wanted.toLowerCase());
  const matches = exact.length > 0 ? exact : fitting((name) => name.includes(wanted.toLowerCase()));
  if (matches.length === 0) throw new Error(`No ${what} matches "${wanted}". Leave the name out to see them all.`);
  if (wanted && matches.length === 1) return matches[0];
  return matches[(await surface.choose(`Choose a ${what}`, matches)) ?? -1];
}

async function chooseModel(remote: Remote, surface: Surface, wanted: string): Promise<void> {
  const models = (await remote.request({ type: "get_available_models" }))?.models ?? [];
  const { model } = remote.view().sessionState;
  const choices = models.map(({ provider, id, name }) => {
    const current = provider === model?.provider && id === model.id;
    return { label: name, detail: `${provider}/${id}`, alias: id, current, provider };
  });
  const chosen = await pick(surface, "model", wanted, choices);
  if (!chosen) return;
  await remote.request({ type: "set_model", provider: chosen.provider, modelId: chosen.alias });
  remote.notify("info", `Model: ${chosen.label}`);
}

async function chooseThinking(remote: Remote, surface: Surface, wanted: string): Promise<void> {
  const levels = (await remote.request({ type: "get_available_thinking_levels" }))?.levels ?? [];
  const choices = levels.map((label) => ({ label, current: label === remote.view().sessionState.thinkingLevel }));
  const chosen = await pick(surface, "thinking level", wanted, choices);
  if (!chosen) return;
  await remote.request({ type: "set_thinking_level", level: chosen.label });
  remote.notify("info", `Thinking level: ${chosen.label}`);
}

/** Sends a command that puts another session in this one's place. */
async function replaceSession(
  remote: Remote,
  command: Extract<RpcCommand, { type: "new_session" | "switch_session" | "fork" }>,
): Promise<void> {
  const { epoch } = remote.view();
  const outcome = await remote.request(command);
  if (outcome?.cancelled) throw new Error("An extension cancelled that.");
  // The new history comes after the response, and whatever the user does next belongs to it.
  await remote.until((view) => view.epoch !== epoch);
}

/** Where the server has many sessions, the one that is left goes on running. */
async function startNew(remote: Remote): Promise<void> {
  const { roots, cwd } = remote.view();
  await (roots.length ? remote.moveTo({ cwd, fresh: true }) : replaceSession(remote, { type: "new_session" }));
}

async function resume(remote: Remote, surface: Surface, wanted: string): Promise<void> {
  const { sessions, roots } = await remote.askServer("list", {});
  const { cwd, sessionState } = remote.view();
  const choices = sessions
    .filter(({ id }) => id !== sessionState.sessionId)
    .sort((a, b) => Number(b.cwd === cwd) - Number(a.cwd === cwd))
    .map((session) => {
      const facts = [session.state, describeAge(session.updatedAt), plural(session.messageCount, "message")];
      const detail = [...facts, ...(session.cwd === cwd ? [] : [session.cwd])].join(" · ");
      return { label: titleOf(session), detail, alias: session.id, file: session.file };
    });
  const chosen = await pick(surface, "session", wanted, choices);
  if (!chosen) return;
  if (roots.length > 0) await remote.moveTo({ session: chosen.alias });
  else await replaceSession(remote, { type: "switch_session", sessionPath: chosen.file ?? "" });
}

async function fork(remote: Remote, surface: Surface, wanted: string): Promise<void> {
  const prompts = (await remote.request({ type: "get_fork_messages" }))?.messages ?? [];
  const choices = prompts.map((prompt) => ({ ...prompt, label: prompt.text })).reverse();
  const chosen = await pick(surface, "prompt to fork from", wanted, choices);
  if (!chosen) return;
  const { entryId, text } = chosen;
  if (remote.view().roots.length > 0) {
    const session = newId();
    const prompt = await remote.askServer("fork", { entryId, session });
    await remote.moveTo({ session });
    return remote.prompts.restore(prompt);
  }
  if (remote.view().live.running)
    throw new Error("This server has one Pi, so a fork would end the run. Stop it first.");
  await replaceSession(remote, { type: "fork", entryId });
  remote.prompts.restore({ text, images: [] });
}

async function name(remote: Remote, _surface: Surface, wanted: string): Promise<void> {
  if (wanted) await remote.request({ type: "set_session_name", name: wanted });
  const current = wanted || remote.view().sessionState.sessionName;
  remote.notify("info", current ? `Name: ${current}` : "This session has no name. Give it one with /name NAME.");
}

/** The server's extension commands, prompt templates and skills. */
export async function serverCommands(remote: Remote): Promise<CommandLabel[]> {
  const commands = (await remote.request({ type: "get_commands" }))?.commands ?? [];
  return commands.map(({ name, description }) => ({ name, description: description?.split("\n")[0]?.slice(0, 100) }));
}

async function help(remote: Remote, surface: Surface): Promise<void> {
  const theirs = remote.view().connection === "connected" ? await serverCommands(remote) : [];
  const commands = [...OWN_COMMANDS, ...theirs].map(
    ({ name, argumentHint = "", description = "" }): [string, string] => [
      `/${name} ${argumentHint}`.trim(),
      description,
    ],
  );
  const shell: [string, string] = ["!command", "Run it on the server; !! hides it from the model"];
  surface.list("Commands and keys", [...commands, shell, ...surface.keys()]);
}

export const OWN_COMMANDS: OwnCommand[] = [
  { name: "model", argumentHint: "[name]", description: "Choose the model", writes: true, run: chooseModel },
  {
    name: "thinking",
    argumentHint: "[level]",
    description: "Choose the thinking level",
    writes: true,
    run: chooseThinking,
  },
  { name: "new", description: "Start a new session", run: startNew },
  { name: "resume", argumentHint: "[name]", description: "Go to another session", run: resume },
  {
    name: "fork",
    argumentHint: "[words]",
    description: "Start a session from an earlier prompt",
    writes: true,
    run: fork,
  },
  { name: "name", argumentHint: "[name]", description: "Name this session", writes: true, run: name },
  {
    name: "session",
    description: "Show this session's file, tokens and cost",
    run: (remote, surface) => surface.list("This session", describeSession(remote.view())),
  },
  {
    name: "compact",
    argumentHint: "[focus]",
    description: "Summarise the context",
    writes: true,
    run: (remote, _surface, focus) => remote.request({ type: "compact", customInstructions: focus || undefined }),
  },
  {
    name: "takeover",
    description: "Write in place of another client",
    run: (remote) => remote.askServer("take_over", {}),
  },
  {
    name: "handback",
    description: "Watch, and let another client write",
    run: (remote) => remote.askServer("hand_back", {}),
  },
  { name: "help", description: "Show commands and keys", run: help },
  { name: "quit", description: "Detach; the session goes on", run: (remote) => remote.close() },
];

// `/hashline`, for the person.
import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { quote } from "../../base/quote.ts";
import { NoCheckpoint } from "../../checkpoint/git.ts";
import { escapeLine } from "../../text/escape.ts";
import { describeDiff } from "./checkpoints/diff.ts";
import { keepers, openScene } from "./checkpoints/mount.ts";
import { redo, undo } from "./checkpoints/undo.ts";
import { runJobsCommand } from "./jobs/command.ts";
import type { SessionState } from "./session/state.ts";
import { describeStatus } from "./status.ts";
import { tell } from "./warn.ts";

const USAGE = "Use /hashline alone, or with diff [N] [PATH], undo [N], redo, jobs or stop. N is a prompt's number.";

export async function runCommand(
  word: string,
  pi: ExtensionAPI,
  state: SessionState,
  context: ExtensionCommandContext,
): Promise<void> {
  if (/^(?:jobs|stop)(?:\s|$)/.test(word)) return tell(context, await runJobsCommand(word, state));
  if (word === "") return tell(context, await describeStatus(pi, state, context));
  const [, verb, digits, path = ""] = /^(diff|undo|redo)(?:\s+(\d{1,9}))?(?:\s+(.+))?$/.exec(word) ?? [];
  if (!verb || (verb !== "diff" && path) || (verb === "redo" && digits))
    return tell(context, `There is no /hashline ${escapeLine(quote(word))}. ${USAGE}`, "warning");
  if (verb !== "diff" && !context.isIdle())
    return tell(context, `The agent is still working. Stop it or let it finish, then ${verb}.`, "warning");

  if (verb !== "diff") (await keepers.get(state))?.withdrawQuestions();
  const scene = await openScene(pi, state, context);
  const number = digits === undefined ? undefined : Number(digits);
  await scene.keeper.catchUp();
  try {
    if (verb === "diff") tell(context, await describeDiff(scene, number, path));
    else await (verb === "undo" ? undo(scene, number) : redo(scene));
  } catch (error) {
    if (!(error instanceof NoCheckpoint)) throw error;
    tell(context, escapeLine(`Nothing was changed, since ${error.message}.`), "warning");
  }
}

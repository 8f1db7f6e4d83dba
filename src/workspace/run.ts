// The one way in for every host: run, commit, fit, print, record. Nothing else writes a file or the ledger.

import { lazy } from "../base/lazy.ts";
import { messageOf, NOTHING_WRITTEN, ToolError, throwIfAborted } from "../base/tool-error.ts";
import type { Turn } from "../ledger/events.ts";
import { type Block, note, Refusal, type WarningBlock, warning } from "../report/blocks.ts";
import { type Budget, budgetOf, type Fitted, fit } from "../report/fit.ts";
import { type PrintedLine, printedText } from "../report/print.ts";
import { type Layout, layoutOf } from "../report/stored.ts";
import { escapeText } from "../text/escape.ts";
import { ledgerKeyOf } from "../text/paths.ts";
import { lineOf, PAGE } from "../text/rows.ts";
import { parcelsOf, recordParcel } from "./deliveries.ts";
import { objectToGuessedWrite } from "./guessed-encoding.ts";
import { readInput } from "./input.ts";
import { withStoredForm } from "./notebooks.ts";
import { listSaveFolders } from "./save/folders.ts";
import type { Failure, FileChange, Outcome, Success, Tool, ToolContext } from "./tool.ts";
import type { Workspace } from "./workspace.ts";

/** What a host tells the runner about one call. */
export interface Call {
  turn: Turn;
  /** Names the reply that the call belongs to. */
  reply?: string | undefined;
  signal?: AbortSignal | undefined;
  /** Plans a change and reports it, but writes nothing. */
  dryRun?: boolean;
  /** The host may yet change the text, and calls the result's `delivered` with what it passed on. */
  confirms?: boolean;
  /** What the host passes on of the result. */
  budget?: Budget;
  readImage?: ToolContext["readImage"];
  /** Shows the changes to the host's guards, and calls `save` if they let all through. */
  approve?(planned: Pick<Outcome<unknown>, "changes" | "entry">, save: () => Promise<void>): Promise<void>;
  /** Shows a read and its text to the host's guards. Gives the text that they let through. */
  screenRead?(input: { path: string }, text: string): Promise<string>;
}

export interface ToolResult<Value> {
  /** For the model. */
  text: string;
  value: Value | Failure;
  /** The text, line by line. */
  lines: PrintedLine[];
  layout: Layout;
  changes: FileChange[];
  /** Records the rows that `text` holds. Unless the call `confirms`, that has been done. */
  delivered(text: string): void;
}

const loadTransaction = lazy(() => import("./save/transaction.ts"));
const loadEntrySave = lazy(() => import("./save/entry-save.ts"));
const loadRecovery = lazy(() => import("./save/recovery.ts"));

const REFUSAL_BUDGET = budgetOf({ ...PAGE, maxLines: PAGE.maxLines + 100 });

const warningsIn = (blocks: Block[]) =>
  blocks.flatMap((block) => (block.kind === "warning" ? [{ code: block.code, message: block.message }] : []));

function contextOf(workspace: Workspace, call: Call): ToolContext {
  const { ledger, files, policy, options } = workspace;
  return {
    files,
    policy,
    settings: options.settings,
    turn: call.turn,
    now: () => ledger.now,
    seen: (path) => workspace.seen(path, call.turn),
    ownChanges: ledger.ownChanges,
    turnedAway: workspace.turnedAway,
    signal: call.signal,
    dryRun: call.dryRun ?? false,
    readTool: options.readTool ?? "read",
    outliner: () => workspace.outliner(),
    readImage: call.readImage ?? (async () => undefined),
    async screenRead(input, blocks) {
      if (!call.screenRead) return undefined;
      const text = printedText(fit(blocks, [], policy.rows).lines);
      const passed = await call.screenRead(input, text);
      return passed === text ? undefined : passed;
    },
  };
}

function deliver<Value>(
  { blocks, changes = [], unprinted = [] }: Omit<Outcome<unknown>, "value">,
  { lines, delivery }: Fitted,
  value: Value | Failure,
  workspace: Workspace,
  { turn, confirms, dryRun }: Call,
): ToolResult<Value> {
  const text = printedText(lines);
  function delivered(passed: string): void {
    const arrived = passed.includes(text) ? undefined : new Set(passed.split("\n"));
    const kept = arrived ? lines.filter((line) => arrived.has(line.label + line.text)) : lines;
    for (const parcel of parcelsOf(blocks, kept, delivery, !arrived)) recordParcel(workspace, parcel, turn.audience);
  }
  for (const { path, version, rows, as } of dryRun ? [] : unprinted)
    if (rows.length > 0)
      recordParcel(workspace, { key: ledgerKeyOf(path), version, as, rows }, "script", turn.audience === "model");
  if (!confirms) delivered(text);
  return { text, value, lines, layout: layoutOf(lines, text, workspace.policy.rows), changes, delivered };
}

/** A failure is a value too. `after` follows it in the text. */
export function fail(
  tool: Tool,
  thrown: unknown,
  workspace: Workspace,
  call: Call,
  after: Block[] = [],
): ToolResult<never> {
  const error =
    thrown instanceof ToolError
      ? thrown
      : new ToolError("internal-error", `${tool.name} failed: ${escapeText(messageOf(thrown))}`, {
          hint: "This is a fault in pi-hashline. Reach your goal another way, and report it.",
        });
  const { code, hint } = error;
  const { policy } = workspace;
  const shown = error instanceof Refusal ? error.blocks : [];
  const refused = tool.effect === "changes" && code !== "partial-write";
  const cause = refused ? `${NOTHING_WRITTEN} ${error.message}` : error.message;
  const isSilent = (block: Block) => block.kind === "rows" && Array.isArray(block.rows) && block.rows.length === 0;
  const isOneLine = shown.every(isSilent) && !cause.includes("\n");
  const advice = hint && !isOneLine ? [note(hint)] : [];
  const blocks = [note(hint && isOneLine ? `${cause} ${hint}` : cause), ...shown, ...advice, ...after];

  const fitted = fit(blocks, [...REFUSAL_BUDGET, ...(call.budget ?? [])], policy.rows, true);
  const inMessage = new Set<Block | undefined>([blocks[0], ...shown]);
  const message = isOneLine ? cause : printedText(fitted.lines.filter(({ block }) => inMessage.has(block)));
  const updatedAnchors = fitted.lines.flatMap(({ row }) => (row?.offered ? [lineOf(row)] : []));
  const offers = policy.lenient && shown.some((block) => block.kind === "rows" && (!isSilent(block) || block.asked));
  const details = offers ? { ...error.details, updatedAnchors } : error.details;
  const value: Failure = {
    tool: tool.name,
    ok: false,
    error: { code, message, ...(hint && { hint }), ...(details && { details }) },
    warnings: warningsIn(after),
  };
  return deliver<never>({ blocks }, fitted, value, workspace, call);
}

/** It never throws. */
export function runTool<Name extends string, Fields>(
  tool: Tool<Name, unknown, Fields>,
  given: unknown,
  workspace: Workspace,
  call: Call,
): Promise<ToolResult<Success<Name, Fields>>> {
  return workspace.inOrder(tool.effect === "changes", async () => {
    const { policy } = workspace;
    const remarks: WarningBlock[] = [];
    async function recover(): Promise<void> {
      if (listSaveFolders().length === 0) return;
      for await (const message of (await loadRecovery()).recover(workspace, call.signal))
        if (!remarks.some((one) => one.message === message)) remarks.push(warning("interrupted-save", message));
    }
    try {
      await recover();
      const { input, notes, unknown, fault } = readInput(tool, given, policy);
      remarks.push(...notes.map((message) => warning("unknown-argument", message)));
      if (fault && tool.effect === "changes") workspace.turnedAway++;
      if (fault) throw fault;
      throwIfAborted(call.signal);
      const attempt = workspace.refused.attempt(tool, input, unknown, call.turn);
      const context = contextOf(workspace, { ...call, turn: { ...call.turn, asOf: attempt.asOf } });
      const plan = async () => {
        const planned = await tool.run(attempt.input, context);
        const changes = await Promise.all((planned.changes ?? []).map((one) => withStoredForm(one, workspace.files)));
        const blocks = [...planned.blocks, ...changes.flatMap(objectToGuessedWrite)];
        const outcome = { ...planned, changes, blocks } as typeof planned;
        workspace.refused.check(tool, attempt, outcome, call.turn, policy.remembers);
        return outcome;
      };
      let outcome = await plan();

      const { changes, entry } = outcome;
      if ((changes?.length || entry) && !call.dryRun) {
        const options = { replan: plan, recover, reply: call.reply, signal: call.signal };
        const save = async () => {
          if (entry) await (await loadEntrySave()).commitEntry(entry, workspace, options);
          else outcome = await (await loadTransaction()).commit(outcome, workspace, options);
        };
        await (call.approve ? call.approve(outcome, save) : save());
      }

      workspace.refused.done(outcome, call.turn);
      const blocks = [
        ...outcome.blocks,
        ...attempt.objections.filter(({ message }) => !notes.includes(message)),
        ...remarks,
      ];
      const fitted = fit(blocks, [...(outcome.budget ?? []), ...(call.budget ?? [])], policy.rows, outcome.evenly);
      const value = {
        tool: tool.name,
        ok: true as const,
        ...outcome.value(fitted.delivery),
        warnings: warningsIn(blocks),
      };
      return deliver({ ...outcome, blocks }, fitted, value, workspace, call);
    } catch (error) {
      const isSaid = ({ message }: WarningBlock) => error instanceof Refusal && error.says(message);
      const unsaid = remarks.filter((one) => !isSaid(one));
      return fail(tool, error, workspace, call, unsaid);
    }
  });
}

import { ChangeSet } from "../../../change/change-set.ts";
import type { Changed } from "../../../ledger/events.ts";
import { isStep } from "../../../ledger/history.ts";
import { cellsIn } from "../../../workspace/cells.ts";
import { inForm, usualForm } from "../../../workspace/notebooks.ts";
import type { ToolContext } from "../../../workspace/tool.ts";
import type { Edited } from "../report.ts";

/**
 * The undo of a notebook's JSON, told in cells if it just reverses a change to them. The JSON of many cells is too much
 * alike for a diff to say what changed.
 */
export function toldInCells(json: Edited, [event, another]: Changed[], context: ToolContext): Edited {
  const path = inForm(json.open.path, usualForm(context.turn), context.files);
  if (!path.cells || another || json.after.lineCount === 0) return json;
  const [open, cells] = [context.files.loadOrAbsent(path), cellsIn(json.after)];
  const steps = context.seen(path).entries.filter(isStep);
  const { changes: done, followed } = steps.find((step) => step.event.transaction === event?.transaction)?.event ?? {};
  if (!done || typeof cells === "string" || cells.view.id === open.version.id) return json;
  if (done.after[0] !== open.version.id || done.before[0] !== cells.view.id) return json;
  const changes = ChangeSet.fromJSON(done).invert();
  const blocks = changes.hunks();
  const details = {
    ...json.details,
    stored: { before: json.open.version, after: json.after, changes: json.changes },
    foreign: blocks.map(({ fresh }) => cells.view.file.decode(fresh)),
    knowledge: followed
      ? {
          followed: ChangeSet.fromJSON({ ...done, kept: followed })
            .invert()
            .toJSON().kept,
        }
      : {},
  };
  return { open, after: cells.view, changes, blocks, warnings: [], details };
}

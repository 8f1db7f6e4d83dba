import { Locator } from "../../../ledger/locator.ts";
import { ledgerKeyOf } from "../../../text/paths.ts";
import { inForm } from "../../../workspace/notebooks.ts";
import type { Workspace } from "../../../workspace/workspace.ts";
import { type Operation, referenceOf } from "../operations.ts";

/** The lines that a move or a copy by anchors would take from another file, as far as memory tells. For a host's guards. */
export function linesTakenBy(fields: Operation["fields"], workspace: Workspace): string | undefined {
  const { files, ledger, policy } = workspace;
  try {
    const path = fields.from_path === undefined ? undefined : inForm(files.resolve(fields.from_path), "cells", files);
    const file = path && files.recall(path, ledger.latest(ledgerKeyOf(path))?.id ?? "")?.file;
    if (!file) return undefined;
    const locator = new Locator(file, workspace.seen(path, { audience: "model", asOf: ledger.now }), policy);
    const operation: Operation = { kind: "copy_lines", item: 1, fields, references: {} };
    const span = locator.span(
      referenceOf<never>(operation, "start_anchor", locator, policy),
      referenceOf<never>(operation, "end_anchor", locator, policy),
    );
    return typeof span === "object" ? file.decode(span) : undefined;
  } catch {
    // The call itself will say what is wrong with it.
    return undefined;
  }
}

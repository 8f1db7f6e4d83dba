import { createHash } from "node:crypto";
import { isRecord } from "../base/guards.ts";
import { createPictureFinder } from "./attachments.ts";
import { type CellDraft, draftsOf, type Origins, refusal } from "./drafts.ts";
import { type JsonItem, type JsonNode, locateValues, memberOf, rewriteJson, styleOf } from "./json-text.ts";
import type { Cell, Notebook } from "./notebook.ts";
import type { CellOutput } from "./outputs.ts";

/** The notebook, its cells, a cell, a cell's source or outputs, and one of those. */
const DEPTH = 4;

const isSameList = <T>(a: T[], b: T[]) => a.length === b.length && a.every((item, index) => item === b[index]);
const notesOf = (outputs: CellOutput[]) => outputs.map(({ note }) => note);

function createIdMaker({ cells }: Notebook): (draft: CellDraft) => string {
  const taken = new Set(cells.map(({ value }) => value.id));
  return ({ source, row }) => {
    // Not random, so that a dry run shows what the real one writes.
    let id = `${row} ${source.join("")}`;
    do id = createHash("sha1").update(id).digest("hex").slice(0, 8);
    while (taken.has(id));
    taken.add(id);
    return id;
  };
}

/** The JSON of a notebook whose view has become `view`. All that the edit did not touch keeps its text. */
export function saveView(notebook: Notebook, view: string, origins: Origins): string {
  const { json, cells } = notebook;
  const drafts = draftsOf(notebook, view, origins);
  const root = locateValues(json, DEPTH);
  const list = memberOf(root, "cells") as JsonNode;
  const style = styleOf(json, root);
  const margin = (depth: number) => style.step.repeat(depth);
  const jsonOf = ({ start, end }: JsonNode) => json.slice(start, end);
  const outputNodes = new Map(
    cells.flatMap(({ outputs }, index) => {
      const nodes = memberOf(list.children[index] as JsonNode, "outputs")?.children ?? [];
      return outputs.map((output, at) => [output, nodes[at] as JsonNode] as const);
    }),
  );
  const makeId = createIdMaker(notebook);
  const picturesFor = createPictureFinder(notebook);

  /** A cell's attachments with those that it lacks, if it lacks any. `own` is what it has. */
  function attachmentsOf(draft: CellDraft, own?: JsonNode): string | undefined {
    const added = [...picturesFor(draft)].map(([name, holder]) => {
      const all = memberOf(list.children[holder] as JsonNode, "attachments") as JsonNode;
      return jsonOf(memberOf(all, name) as JsonNode);
    });
    if (added.length === 0) return undefined;
    const texts = [...(own?.children.map(jsonOf) ?? []), ...added];
    return style.wrap("{}", texts, margin(3));
  }

  function listOf(node: JsonNode | undefined, items: JsonItem[]): string {
    const texts = items.map(({ text }) => text);
    return node ? rewriteJson(json, node, items, style, margin(3)) : style.wrap("[]", texts, margin(3));
  }

  /** `like` is the source that it replaces, or else one to take the form from. */
  function sourceOf({ source }: CellDraft, like: JsonNode | undefined, isOwn: boolean): string {
    const isOneBlank = isSameList(source, [""]);
    if (like && json[like.valueStart] === '"' && !isOneBlank) return style.quote(source.join(""));
    const own = isOwn && like && json[like.valueStart] === "[" ? like : undefined;
    const written = new Map(own?.children.map((child) => [JSON.parse(jsonOf(child)) as string, jsonOf(child)]));
    // Jupyter stores no empty line after a final line feed.
    const lines = source.at(-1) === "" && !isOneBlank ? source.slice(0, -1) : source;
    return listOf(
      own,
      lines.map((line) => ({ text: written.get(line) ?? style.quote(line) })),
    );
  }

  const outputsOf = ({ outputs }: CellDraft, node?: JsonNode) =>
    listOf(
      node && json[node.valueStart] === "[" ? node : undefined,
      outputs.map((output) => ({ text: jsonOf(outputNodes.get(output) as JsonNode) })),
    );

  function newCell(draft: CellDraft): string {
    const isCode = draft.kind === "code";
    const members = {
      attachments: attachmentsOf(draft),
      cell_type: style.quote(draft.kind),
      execution_count: isCode && "null",
      id: notebook.needsIds && style.quote(makeId(draft)),
      metadata: "{}",
      outputs: isCode && outputsOf(draft),
      source: sourceOf(draft, list.children[0] && memberOf(list.children[0], "source"), false),
    };
    const texts = Object.entries(members).flatMap(([key, value]) => (value ? [style.member(key, value)] : []));
    return style.wrap("{}", texts, margin(2));
  }

  function changedCell(draft: CellDraft, old: Cell, node: JsonNode): string {
    const isCode = draft.kind === "code";
    /** New values by key. With none, the member goes. */
    const changes = new Map<string, string | undefined>();
    if (draft.kind !== old.kind) {
      changes.set("cell_type", style.quote(draft.kind));
      changes.set("execution_count", isCode ? "null" : undefined);
      changes.set("outputs", isCode ? "[]" : undefined);
      if (isCode && isRecord(old.value.attachments) && Object.keys(old.value.attachments).length > 0)
        throw refusal(draft.row, "makes code of a cell that holds pictures", "Add a new code cell beside it.");
      if (isCode) changes.set("attachments", undefined);
    }
    if (isCode && !isSameList(notesOf(draft.outputs), notesOf(old.outputs)))
      changes.set("outputs", outputsOf(draft, memberOf(node, "outputs")));
    if (!isSameList(draft.source, old.source)) changes.set("source", sourceOf(draft, memberOf(node, "source"), true));
    if (changes.size === 0) return jsonOf(node);
    const attachments = attachmentsOf(draft, memberOf(node, "attachments"));
    if (attachments) changes.set("attachments", attachments);

    const members = node.children.flatMap((child, was): (JsonItem & { key: string })[] => {
      const { key = "", start, valueStart } = child;
      if (!changes.has(key)) return [{ key, was, text: jsonOf(child) }];
      const value = changes.get(key);
      return value === undefined ? [] : [{ key, was, text: json.slice(start, valueStart) + value }];
    });
    for (const [key, value] of changes) {
      if (value === undefined || memberOf(node, key)) continue;
      // Jupyter keeps keys in order.
      const next = members.findIndex((member) => member.key > key);
      members.splice(next === -1 ? members.length : next, 0, { key, text: style.member(key, value) });
    }
    return rewriteJson(json, node, members, style, margin(2));
  }

  const items = drafts.map((draft): JsonItem => {
    const [old, node] = [cells[draft.was ?? -1], list.children[draft.was ?? -1]];
    return { text: old && node ? changedCell(draft, old, node) : newCell(draft), was: draft.was };
  });
  if (items.length === 0 && cells.length === 0) return json;
  return json.slice(0, list.valueStart) + rewriteJson(json, list, items, style, margin(1)) + json.slice(list.end);
}

import { sep } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { boolean, integer, listOf, object, string, toJsonSchema } from "../../../base/schema.ts";
import { type ContextHygiene, hygieneIn } from "./hygiene.ts";

const MAX_EVENTS = 1000;
const MAX_STALE_IN_TEXT = 50;

type TrackedEvent = {
  toolCallId: string;
  tool: string;
  classification: ContextHygiene["classification"];
  resources: string[];
  /** The id of the later call that outdated this result. */
  staleBy?: string;
};

function outdates(later: TrackedEvent, earlier: TrackedEvent): boolean {
  const rerun = later.classification === "command-output";
  if (earlier.classification === "mutation" || !(rerun || later.classification === "mutation")) return false;
  // A write may add a file to a folder that was listed.
  const isInside = (key: string, folder: string) => later.tool === "write" && key.startsWith(folder + sep);
  return later.resources.some((key) => earlier.resources.some((other) => key === other || isInside(key, other)));
}

/** Knows which results later ones made stale. It only observes: rewriting messages would void the prompt cache. */
function createTracker() {
  let events: TrackedEvent[] = [];
  let dropped = 0;
  return {
    add(toolCallId: string, details: unknown): void {
      const hygiene = hygieneIn(details);
      if (!hygiene) return;
      const { tool, classification, resources } = hygiene;
      const event = { toolCallId, tool, classification, resources: resources.map(({ key }) => String(key)) };
      for (const earlier of events) if (!earlier.staleBy && outdates(event, earlier)) earlier.staleBy = toolCallId;
      if (events.push(event) <= MAX_EVENTS) return;
      events.shift();
      dropped++;
    },
    clear(): void {
      [events, dropped] = [[], 0];
    },
    report: () => ({ events: structuredClone(events), droppedEvents: dropped }),
  };
}

/** The debugging tool `context_hygiene_report`, and the tracker that only it reads. */
export function registerHygieneReport(pi: ExtensionAPI): void {
  const tracker = createTracker();

  function rebuild(_event: unknown, { sessionManager }: ExtensionContext): void {
    const branch = sessionManager.getBranch();
    // Results from before the last compaction have left the context.
    const firstKept = branch.findLast((entry) => entry.type === "compaction")?.firstKeptEntryId;
    tracker.clear();
    for (const entry of branch.slice(
      Math.max(
        0,
        branch.findIndex(({ id }) => id === firstKept),
      ),
    )) {
      if (entry.type === "message" && entry.message.role === "toolResult")
        tracker.add(entry.message.toolCallId, entry.message.details);
    }
  }
  pi.on("session_start", rebuild);
  pi.on("session_tree", rebuild);
  pi.on("session_compact", rebuild);
  pi.on("tool_execution_end", ({ toolCallId, result }) => tracker.add(toolCallId, result?.details));

  const event = object(
    {},
    {
      toolCallId: string,
      tool: string,
      classification: string,
      resources: listOf(string),
      staleBy: string,
    },
  );
  pi.registerTool({
    name: "context_hygiene_report",
    label: "context hygiene",
    description: "For debugging: list the earlier tool results that a later change or rerun made stale.",
    promptSnippet: "List stale results",
    parameters: toJsonSchema(object({})),
    outputSchema: toJsonSchema(
      object(
        {},
        {
          tool: string,
          ok: boolean,
          events: listOf(event),
          droppedEvents: integer,
          text: string,
        },
      ),
    ),
    annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
    async execute() {
      const value = { tool: "context_hygiene_report", ok: true, ...tracker.report() };
      const stale = value.events.filter(({ staleBy }) => staleBy);
      const rows = stale
        .slice(-MAX_STALE_IN_TEXT)
        .map(
          ({ toolCallId, tool, resources, staleBy }) =>
            `${toolCallId} ${tool} ${JSON.stringify(resources[0]?.slice(0, 200))}: stale after ${staleBy}`,
        );
      const cut = stale.length > rows.length ? ` The last ${rows.length}:` : "";
      const text = [`${value.events.length} results tracked, ${stale.length} stale.${cut}`, ...rows].join("\n");
      return { content: [{ type: "text", text }], details: { ptcValue: value }, structuredContent: { ...value, text } };
    },
  });
}

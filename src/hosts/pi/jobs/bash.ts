// Our declaration of `bash`, and when it stands in the place of Pi's.
import {
  createBashToolDefinition,
  type ExtensionAPI,
  type ToolDefinition,
  type ToolRenderers,
} from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../../base/guards.ts";
import { describeJobCall } from "../../../base/jobs.ts";
import { lazy } from "../../../base/lazy.ts";
import type { SessionState } from "../session/state.ts";

const loadCall = lazy(() => import("./call.ts"));

const PARAMETERS = {
  type: "object",
  properties: {
    command: { type: "string" },
    timeout: { type: "number", description: "Seconds until it is killed" },
    background: { type: "boolean" },
    job: { type: "integer" },
    until: { type: "string", description: "Regex of a line to wait for" },
    stop: { type: "boolean" },
  },
};

function prepareArguments(given: unknown): unknown {
  if (!isRecord(given)) return given;
  const { run_in_background: background, ...input } = given;
  if (background) input.background ??= background;
  if (!Number(input.job)) {
    if (input.stop && input.stop !== "false") throw new Error("Not run: stop needs job, the number of the job to end.");
    if (typeof input.command !== "string") throw new Error("Not run: give command, or job, the number of a job.");
    return input;
  }
  if (input.command) throw new Error("Not run: give command or job, not both. A job takes no input.");
  // Gates read a command. The job's own would make them ask again.
  return { ...input, command: `# ${describeJobCall({ job: Number(input.job), stop: input.stop })}` };
}

/**
 * Pi gives a name to the extension that loaded first, and cannot unregister a tool. Ours would thus hide the bash of a
 * sandbox that is turned on later. So it steps aside before each command, by taking another name, to see whose is
 * beneath. The turn has its list of tools by then. Scripts take theirs later, and so get Pi's own, which runs in parallel.
 */
export class BashTool {
  #isAside = true;
  readonly #pi: ExtensionAPI;
  readonly #state: SessionState;
  readonly #definition: ToolDefinition;

  constructor(pi: ExtensionAPI, state: SessionState, renderers: ToolRenderers) {
    [this.#pi, this.#state] = [pi, state];
    // Not its strict sampling, under which the model would write every field of every call.
    const { promptSnippet, promptGuidelines, outputSchema } = createBashToolDefinition(".");
    const { afterSeconds } = state.config().settings.jobs;
    this.#definition = {
      ...renderers,
      name: "bash",
      label: "bash",
      description: `Run a bash command in the working directory. Long output is cut, and saved whole to a file. With background, or after ${afterSeconds} s with no timeout, it goes on as a job. job: get a job's new output, or stop it.`,
      promptSnippet,
      promptGuidelines,
      parameters: PARAMETERS,
      outputSchema,
      // One such tool makes its whole reply run in the order written.
      executionMode: "sequential",
      prepareArguments: prepareArguments as ToolDefinition["prepareArguments"],
      execute: async (id, input, signal, onUpdate, context) => {
        const { runCall } = await loadCall();
        if (!this.#mayStandIn()) throw new Error("Not run: another extension now provides bash. Send the call again.");
        return runCall({ id, input: isRecord(input) ? input : {}, signal, onUpdate, context, pi, state });
      },
    };
    pi.on("tool_execution_start", ({ toolName }) => {
      if (toolName === "bash") this.#stepAside();
    });
    // Not at `turn_end`: a handler of that makes Pi go over the whole session at each turn.
    pi.on("message_end", ({ message }) => {
      if (message.role === "toolResult" && this.#isAside) this.stepIn();
    });
  }

  /** Takes the place of Pi's own bash, and of no other. */
  stepIn(): void {
    this.#stepAside();
    this.#state.hasOurBash = this.#mayStandIn();
    if (this.#state.hasOurBash) this.#register(false);
  }

  #stepAside(): void {
    if (!this.#isAside) this.#register(true);
  }

  #mayStandIn(): boolean {
    const bash = this.#pi.getAllTools().find(({ name }) => name === "bash");
    // A program that embeds Pi can replace its built-in tools. Those have no guidelines.
    const isPis = bash?.sourceInfo.source === "builtin" && bash.promptGuidelines !== undefined;
    return isPis || bash?.description === this.#definition.description;
  }

  #register(isAside: boolean): void {
    this.#isAside = isAside;
    const place = isAside ? { name: "hashline_bash", exposure: "hidden" } : { name: "bash", exposure: "direct" };
    // Registering turns on all that `--tools` names, also what an extension has turned off since.
    const active = this.#pi.getActiveTools();
    this.#pi.registerTool(Object.assign(this.#definition, place));
    this.#pi.setActiveTools(active);
  }
}

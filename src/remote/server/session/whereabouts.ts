import { resolve } from "node:path";
import type { RpcExtensionUIRequest, RpcSessionState } from "@earendil-works/pi-coding-agent";
import { expandHome } from "../../../base/system.ts";
import { messageOf } from "../../../base/tool-error.ts";
import type { SessionPlace } from "../pi/arguments.ts";
import { type Signal, STATUS_SIGNAL, SWITCH_SIGNAL } from "../pi/hooks.ts";
import type { Pi } from "../pi/source.ts";

interface WhereaboutsOptions {
  cwd: string;
  place?: SessionPlace;
  checkSwitch?(file: string): void;
  onSignal(signal: Signal): void;
}

/** Follows one Pi from session to session, by what `pi/hooks.ts` reports. */
export function createWhereabouts({ cwd, place, checkSwitch, onSignal }: WhereaboutsOptions) {
  let between = false;

  const check = (file: string) => checkSwitch?.(resolve(place?.cwd ?? cwd, expandHome(file)));

  function objectionTo(file: string): string {
    try {
      check(file);
      return "";
    } catch (error) {
      return messageOf(error);
    }
  }

  return {
    place: () => place,
    checkSwitch: check,
    isAt: (id: string) => !between && place?.id === id,

    noteState({ sessionId: id, sessionFile: file, sessionName: name, model, thinkingLevel }: RpcSessionState): void {
      // Pi stands this in for a model that it lacks.
      const chosen = model && model.id !== "unknown" ? { provider: model.provider, id: model.id } : undefined;
      place = { cwd: place?.cwd ?? cwd, id, file, name, model: chosen, thinkingLevel };
    },

    /** True if the request came from the hooks, and is dealt with. */
    intercept(request: RpcExtensionUIRequest, pi: Pi): boolean {
      if (request.method === "input" && request.title === SWITCH_SIGNAL) {
        pi.write({ type: "extension_ui_response", id: request.id, value: objectionTo(request.placeholder ?? "") });
        return true;
      }
      if (request.method !== "setStatus" || request.statusKey !== STATUS_SIGNAL) return false;
      const signal: Signal = JSON.parse(request.statusText ?? "");
      if (signal.type === "left") between = true;
      if (signal.type === "opened") {
        between = false;
        place = signal.place.id === place?.id ? { ...place, ...signal.place } : signal.place;
      }
      onSignal(signal);
      return true;
    },
  };
}

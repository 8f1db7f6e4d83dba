import { resolve } from "node:path";
import type { RpcExtensionUIRequest, RpcSessionState } from "@earendil-works/pi-coding-agent";
import { expandHome } from "../../../base/system.ts";
import { messageOf } from "../../../base/tool-error.ts";
import { Refusal } from "../../protocol/refusal.ts";
import type { Place } from "../pi/arguments.ts";
import { SESSION_SIGNAL, SWITCH_SIGNAL } from "../pi/hooks.ts";
import type { PiProcess } from "../pi/process.ts";

interface WhereaboutsOptions {
  cwd: string;
  place?: Place;
  checkSwitch?(file: string): void;
  /** Pi has left its session, or has arrived in one. */
  onMove(arrived: boolean): void;
}

/** Follows one Pi from session to session, by what `pi/hooks.ts` reports. */
export function createWhereabouts({ cwd, place, checkSwitch, onMove }: WhereaboutsOptions) {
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
    isAt: (id: string) => !between && place?.id === id,

    noteState({ sessionId: id, sessionFile: file, sessionName: name, model, thinkingLevel }: RpcSessionState): void {
      const chosen = model && { provider: model.provider, id: model.id };
      place = { cwd: place?.cwd ?? cwd, id, file, name, model: chosen, thinkingLevel };
    },

    /** Refuses the command `id` if Pi may not open `file`. */
    checkSwitch(file: string, id: string | undefined): void {
      try {
        check(file);
      } catch (error) {
        throw error instanceof Refusal ? new Refusal(error.code, error.message, id) : error;
      }
    },

    /** True if the request came from the hooks, and is dealt with. */
    intercept(request: RpcExtensionUIRequest, pi: PiProcess | undefined): boolean {
      if (request.method === "input" && request.title === SWITCH_SIGNAL) {
        pi?.write({ type: "extension_ui_response", id: request.id, value: objectionTo(request.placeholder ?? "") });
        return true;
      }
      if (request.method !== "setStatus" || request.statusKey !== SESSION_SIGNAL) return false;
      const opened: Place | undefined = request.statusText ? JSON.parse(request.statusText) : undefined;
      between = !opened;
      if (opened) place = opened.id === place?.id ? { ...place, ...opened } : opened;
      onMove(!between);
      return true;
    },
  };
}

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../../base/tool-error.ts";
import type { Lobby } from "../../client/lobby.ts";
import { titleOf } from "../../client/wording.ts";
import type { SessionSummary } from "../../protocol/frames.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { Option, Problem, Sheet } from "./parts.tsx";

interface SessionMenuProps {
  session: SessionSummary;
  lobby: Lobby;
  onClose(): void;
  /** More options, for the session that is open. */
  children?: ComponentChildren;
}

export function SessionMenu({ session, lobby, onClose, children }: SessionMenuProps) {
  const [problem, setProblem] = useState<string>();
  const finish = (request: Promise<unknown>) => request.then(onClose, (error) => setProblem(messageOf(error)));
  const { id, name, state } = session;
  return (
    <Sheet title={titleOf(session)} onClose={onClose}>
      <form
        class="field-row"
        onSubmit={(event) => {
          event.preventDefault();
          const typed = String(new FormData(event.currentTarget).get("name")).trim();
          if (typed === "") setProblem("Type a name first.");
          else void finish(lobby.askServer("rename", { session: id, name: typed }));
        }}
      >
        <input
          name="name"
          maxLength={LIMITS.idLength}
          autocomplete="off"
          aria-label="Name"
          placeholder="Name this session"
          defaultValue={name}
        />
        <button type="submit" class="button">
          Rename
        </button>
      </form>
      <Problem text={problem} />
      <div class="options">
        {children}
        {state !== "stored" && (
          <Option
            danger
            label="Stop this session"
            detail={`${state === "idle" ? "Ends its Pi" : "Ends the run and its Pi"}. The conversation is kept.`}
            onClick={() => finish(lobby.askServer("stop", { session: id }))}
          />
        )}
      </div>
    </Sheet>
  );
}

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../../base/tool-error.ts";
import type { LobbyClient } from "../../client/lobby.ts";
import { titleOf } from "../../client/wording.ts";
import type { SessionSummary } from "../../protocol/frames.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { FieldForm, Option, Problem, Sheet } from "./parts.tsx";

interface SessionMenuProps {
  session: SessionSummary;
  lobby: LobbyClient;
  onClose(): void;
  /** More options, for the session that is open. */
  children?: ComponentChildren;
}

export function SessionMenu({ session, lobby, onClose, children }: SessionMenuProps) {
  const [problem, setProblem] = useState<string>();
  const { id, name, state, terminal, jobs } = session;
  const ended = `${state === "idle" ? "" : "the run and "}its Pi${jobs ? ", with its jobs" : ""}`;
  const rename = (typed: string) => lobby.askServer("rename", { session: id, name: typed }).then(onClose);
  return (
    <Sheet title={titleOf(session)} onClose={onClose}>
      <FieldForm label="Name" action="Rename" defaultValue={name} maxLength={LIMITS.idLength} onSubmit={rename} />
      <Problem text={problem} />
      <div class="stack">
        {children}
        {state !== "stored" && !(terminal && state === "idle") && (
          <Option
            danger
            label="Stop this session"
            detail={
              terminal ? "Ends the run. Its Pi stays in the terminal." : `Ends ${ended}. The conversation is kept.`
            }
            onClick={() =>
              lobby.askServer("stop", { session: id }).then(onClose, (error) => setProblem(messageOf(error)))
            }
          />
        )}
      </div>
    </Sheet>
  );
}

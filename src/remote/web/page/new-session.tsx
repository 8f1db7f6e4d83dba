import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../../base/tool-error.ts";
import type { Lobby } from "../../client/lobby.ts";
import type { Requests, SessionList } from "../../protocol/frames.ts";
import { folderName, Option, Problem, Sheet } from "./parts.tsx";

interface NewSessionProps {
  list: SessionList;
  lobby: Lobby;
  onStart(cwd: string): void;
  onClose(): void;
}

/** Walks the folders under the server's roots. */
export function NewSession({ list: { roots }, lobby, onStart, onClose }: NewSessionProps) {
  const top = roots.length === 1 ? roots : [];
  /** The folders that were opened, the one shown last. */
  const [trail, setTrail] = useState(top);
  const [inside, setInside] = useState<Requests["folders"]["data"] & { of: string; problem?: string }>();
  const [problem, setProblem] = useState<string>();
  const path = trail.at(-1);
  useEffect(() => {
    setProblem(undefined);
    if (path === undefined) return;
    lobby.askServer("folders", { path }).then(
      (data) => setInside({ ...data, of: path }),
      (error) => setInside({ folders: [], more: false, of: path, problem: messageOf(error) }),
    );
  }, [lobby, path]);
  const shown = path === undefined ? { folders: roots } : inside?.of === path ? inside : undefined;

  return (
    <Sheet title="New session" onClose={onClose}>
      {path !== undefined && (
        <form
          key={path}
          class="field-row"
          onSubmit={(event) => {
            event.preventDefault();
            const folder = String(new FormData(event.currentTarget).get("folder")).trim();
            lobby.askServer("folders", { path: folder }).then(
              () => {
                onStart(folder);
                onClose();
              },
              (error) => setProblem(messageOf(error)),
            );
          }}
        >
          <input
            name="folder"
            required
            aria-label="Folder"
            autocapitalize="off"
            spellcheck={false}
            defaultValue={path}
          />
          <button type="submit" class="button primary">
            Start here
          </button>
        </form>
      )}
      <Problem text={problem} />
      <div class="options folders">
        {trail.length > top.length && <Option icon="back" label="Up" onClick={() => setTrail(trail.slice(0, -1))} />}
        {shown?.folders.map((folder) => (
          <Option
            key={folder}
            icon="folder"
            label={folderName(folder)}
            detail={path === undefined ? folder : undefined}
            onClick={() => setTrail([...trail, folder])}
          />
        ))}
        {shown && shown === inside && (
          <>
            <Problem text={inside.problem} />
            {inside.more && <p class="nothing">There are more folders. Type the path of one above.</p>}
          </>
        )}
      </div>
    </Sheet>
  );
}

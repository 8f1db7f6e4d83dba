import { useState } from "preact/hooks";
import type { LobbyClient } from "../../client/lobby.ts";
import type { SessionList } from "../../protocol/frames.ts";
import { useLoaded } from "./hooks.ts";
import { FieldForm, folderName, Option, Problem, Sheet } from "./parts.tsx";

interface NewSessionProps {
  list: SessionList;
  lobby: LobbyClient;
  onStart(cwd: string): void;
  onClose(): void;
}

/** Walks the folders under the server's roots. */
export function NewSession({ list: { roots }, lobby, onStart, onClose }: NewSessionProps) {
  const top = roots.length === 1 ? roots : [];
  /** The folders that were opened, the one shown last. */
  const [trail, setTrail] = useState(top);
  const path = trail.at(-1);
  const inside = useLoaded(() => (path ? lobby.askServer("folders", { path }) : undefined), [lobby, path]);

  async function start(folder: string): Promise<void> {
    await lobby.askServer("folders", { path: folder });
    onStart(folder);
    onClose();
  }

  return (
    <Sheet title="New session" onClose={onClose}>
      {path && <FieldForm key={path} label="Folder" action="Start here" defaultValue={path} onSubmit={start} />}
      <div class="stack folders">
        {trail.length > top.length && <Option icon="back" label="Up" onClick={() => setTrail(trail.slice(0, -1))} />}
        {(path ? inside.data?.folders : roots)?.map((folder) => (
          <Option
            key={folder}
            icon="folder"
            label={folderName(folder)}
            detail={path === undefined ? folder : undefined}
            onClick={() => setTrail([...trail, folder])}
          />
        ))}
        <Problem text={inside.problem} />
        {inside.data?.more && <p class="nothing">There are more folders. Type the path of one above.</p>}
      </div>
    </Sheet>
  );
}

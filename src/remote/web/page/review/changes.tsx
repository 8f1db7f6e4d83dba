import { useState } from "preact/hooks";
import { plural } from "../../../../base/plural.ts";
import { escapeLine } from "../../../../text/escape.ts";
import { isBusy } from "../../../client/input.ts";
import { REVIEW_LIMITS, type ReviewedPrompt, type ReviewReplies } from "../../../protocol/review.ts";
import { goTo, linkTo } from "../address.ts";
import { loadColours } from "../code/colours.tsx";
import { useCount, useLoaded } from "../hooks.ts";
import { Blank, Button, Counts, Problem } from "../parts.tsx";
import { FileDiff } from "./file-diff.tsx";
import { Awaited, Remark } from "./remarks.tsx";
import type { ReviewScene } from "./scene.ts";

const UNCOVERED: Record<string, string> = {
  ignored: "git ignores it",
  secret: "it may hold secrets",
  large: "too large",
};

/** Pi asks first, and says what it did, in the conversation. */
function Undo({ remote, view, input, prompt }: ReviewScene & { prompt: ReviewedPrompt }) {
  function send(): void {
    goTo(view.sessionState.sessionId);
    void input.send(prompt.undone ? "/hashline redo" : `/hashline undo ${prompt.number}`);
  }
  return (
    <Button disabled={isBusy(remote) || view.connection !== "connected"} onClick={send}>
      {prompt.undone ? "Redo" : `Undo prompt ${prompt.number}`}
    </Button>
  );
}

function Files({ remote, view, changes }: ReviewScene & { changes: ReviewReplies["changes"] }) {
  const { files, uncovered, more } = changes;
  const [folded, setFolded] = useState(false);
  // While the first diffs are on their way.
  useLoaded(() => (files.length > 0 ? loadColours() : undefined), [files.length > 0]);
  const total = (side: "added" | "removed") => files.reduce((sum, { lines }) => sum + (lines?.[side] ?? 0), 0);
  if (files.length + uncovered.length === 0) return <Remark>No file differs from how it was at that prompt.</Remark>;
  return (
    <>
      {files.length > 0 && (
        <div class="beside minor">
          <p class="fill">
            {plural(files.length, "file")} <Counts added={total("added")} removed={total("removed")} />
          </p>
          {files.length > 1 && (
            <Button look="quiet fixed" onClick={() => setFolded(!folded)}>
              {folded ? "Unfold all" : "Fold all"}
            </Button>
          )}
        </div>
      )}
      {files.map((file) => (
        <FileDiff key={`${folded} ${file.path}`} {...{ remote, file, folded }} />
      ))}
      {uncovered.length > 0 && <h2 class="minor">Changed too, with no diff</h2>}
      {uncovered.map(({ path, why }) => (
        <a key={path} class="option beside box" href={linkTo(view.sessionState.sessionId, { view: "changes", path })}>
          <span class="fill">{escapeLine(path)}</span> <small>{UNCOVERED[why] ?? why}</small>
        </a>
      ))}
      {more > 0 && (
        <Remark>
          And {more} more: a list ends at {REVIEW_LIMITS.entries}.
        </Remark>
      )}
    </>
  );
}

export function Changes(scene: ReviewScene) {
  const { remote, view, stamp } = scene;
  const [chosen, setChosen] = useState<number>();
  const [tries, onRetry] = useCount();
  const ask = () => remote.askServer("changes", { prompt: chosen });
  const { latest: changes, problem } = useLoaded(ask, [chosen, stamp, tries]);
  if (problem || !changes) return <Awaited {...{ problem, onRetry }} />;
  const since = chosen ?? changes.since;
  const prompt = changes.prompts.find(({ number }) => number === since);
  if (changes.prompts.length === 0) {
    return (
      <Blank title="No changes to show">
        <p>
          No prompt of this session has a checkpoint yet. One is taken before the agent first changes anything, unless
          the setting checkpoints.enabled is off.
        </p>
      </Blank>
    );
  }
  return (
    <>
      <select
        aria-label="Since which prompt"
        value={since}
        onChange={(at) => setChosen(Number(at.currentTarget.value))}
      >
        {changes.prompts.toReversed().map(({ number, text, undone }) => (
          <option key={number} value={number}>
            {`Since ${number}${undone ? " (undone)" : ""}: ${text}`}
          </option>
        ))}
      </select>
      <div class="beside">
        <p class="fill minor">Tap a line to quote it.</p>
        {view.control.writing && prompt?.changed && <Undo {...scene} prompt={prompt} />}
      </div>
      {since !== changes.since ? (
        <Awaited onRetry={onRetry} />
      ) : changes.problem ? (
        <Problem text={changes.problem} />
      ) : (
        <Files {...scene} changes={changes} />
      )}
    </>
  );
}

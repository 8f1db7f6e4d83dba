// Changes and files. They cover the conversation, and leave the composer in view for what is quoted.
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { isBusy } from "../../../client/input.ts";
import { linkTo, type ReviewPlace } from "../address.ts";
import { useCount } from "../hooks.ts";
import { Icon, IconButton } from "../parts.tsx";
import { Changes } from "./changes.tsx";
import { ProjectFile } from "./files.tsx";
import { quotesIn, type ReviewScene } from "./scene.ts";

const TABS = [
  ["changes", "Changes"],
  ["files", "Files"],
] as const;

/** One step back: to the folder above, the list of changes, or the conversation. */
export function placeBefore({ view, path }: ReviewPlace): ReviewPlace | undefined {
  if (!path) return undefined;
  return view === "files" && path.includes("/") ? { view, path: path.slice(0, path.lastIndexOf("/")) } : { view };
}

function Panes({ place, ...scene }: ReviewScene & { place: ReviewPlace }) {
  return (
    <div class="panes fill">
      {/* It keeps its place under a file that is opened from it. */}
      {place.view === "changes" && (
        <div class="scroll">
          <div class="pane">
            <Changes {...scene} />
          </div>
        </div>
      )}
      {(place.view === "files" || place.path) && (
        <div key={place.path} class="scroll" tabIndex={0}>
          <div class="pane">
            <ProjectFile {...scene} place={place} />
          </div>
        </div>
      )}
    </div>
  );
}

export function Review({ place, ...given }: Omit<ReviewScene, "stamp"> & { place: ReviewPlace }) {
  const { remote, view } = given;
  const { sessionId } = view.sessionState;
  const [refreshes, refresh] = useCount();
  const scene = { ...given, stamp: `${refreshes} ${isBusy(remote) || view.items.length} ${view.epoch}` };
  const heading = useRef<HTMLHeadingElement>(null);
  // The link that had the focus is gone.
  useLayoutEffect(() => heading.current?.focus(), [place.view, place.path]);
  // Not drawn anew for each word that streams in, or is typed.
  const inputs = [scene.stamp, place.view, place.path, view.control.writing, view.connection, quotesIn(remote).join()];
  const panes = useMemo(() => <Panes {...scene} place={place} />, inputs);
  const before = placeBefore(place);
  return (
    <div class="review stack">
      <div class="bar beside">
        <a
          class="icon-button"
          href={linkTo(sessionId, before)}
          aria-label={before ? "Back" : "Back to the conversation"}
        >
          <Icon name="back" />
        </a>
        <h1 ref={heading} class="unseen" tabIndex={-1}>
          Review
        </h1>
        {TABS.map(([tab, label]) => (
          <a key={tab} class="quiet beside" href={linkTo(sessionId, { view: tab })} aria-current={tab === place.view}>
            {label}
          </a>
        ))}
        <span class="fill" />
        <IconButton icon="refresh" label="Refresh" onClick={refresh} />
      </div>
      {panes}
    </div>
  );
}

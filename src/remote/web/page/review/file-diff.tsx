import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { escapeLine } from "../../../../text/escape.ts";
import { REVIEW_LIMITS, type ReviewedFile, type ReviewReplies } from "../../../protocol/review.ts";
import { linkTo } from "../address.ts";
import { diffLines, Listing } from "../code/listing.tsx";
import { useCount, useLoaded } from "../hooks.ts";
import { Counts } from "../parts.tsx";
import { Fold } from "../transcript/fold.tsx";
import { Awaited, describeSize, Remark } from "./remarks.tsx";
import { quotingOf, type ReviewScene } from "./scene.ts";

/** A larger diff starts folded, as does a deleted file's. */
const FIRST_LINES = 300;
const CONTEXT_LINES = 6;
/** What is only scrolled past is not fetched. */
const PASSING_MS = 40;
const KINDS = { added: "new", deleted: "deleted", moved: "moved", changed: "" };

/** A unified diff in Pi's display form. A kept line has its present number. */
function numbered(patch: string): string[] {
  const all = patch.split("\n").slice(0, patch.endsWith("\n") ? -1 : undefined);
  const ended = all.filter((line, at) => /^[-+ ]/.test(line) && !all[at + 1]?.startsWith("\\"));
  // Where only some lines have a carriage return, that may be the whole change.
  const mark = ended.every((line) => line.endsWith("\r")) ? "" : "␍";
  let [old, fresh] = [0, 0];
  return all.flatMap((line, at) => {
    const [sign, hunk] = [line[0], /^@@ -(\d+)\S* \+(\d+)\S* @@(.*)/.exec(line)];
    if (hunk) [old, fresh] = [Number(hunk[1]), Number(hunk[2])];
    if (hunk) return at === 0 && fresh <= 1 ? [] : ` ...${hunk[3]}`;
    if (sign === "\\") return " ... (no line break at the end)";
    const number = sign === "-" ? old : fresh;
    if (sign !== "+") old++;
    if (sign !== "-") fresh++;
    return `${sign}${number} ${line.slice(1).replace(/\r$/, mark)}`;
  });
}

function Hunks({ remote, file }: Pick<ReviewScene, "remote"> & { file: ReviewedFile }) {
  const { path, before, after, lines: counts } = file;
  const place = useRef<HTMLDivElement>(null);
  const [isNear, setIsNear] = useState(false);
  const [tries, onRetry] = useCount();
  useEffect(() => {
    const around = { root: place.current?.closest(".scroll"), rootMargin: "100% 0px" };
    const observer = new IntersectionObserver((seen) => setIsNear(seen.at(-1)?.isIntersecting === true), around);
    if (place.current) observer.observe(place.current);
    return () => observer.disconnect();
  }, []);
  const ask = (): Promise<ReviewReplies["diff"]> | undefined =>
    isNear && !diff ? remote.askServer("diff", { before, after }) : undefined;
  const { latest: diff, problem } = useLoaded(ask, [isNear, tries], PASSING_MS);
  const lines = useMemo(() => diffLines(diff?.patch ? numbered(diff.patch) : [], path), [diff]);
  // Its likely height is kept free, so that little moves when it comes.
  const expected = Math.min(
    FIRST_LINES,
    counts ? counts.added + counts.removed + (before && after ? CONTEXT_LINES : 0) : 0,
  );
  return (
    <div ref={place} class="hunks" style={{ "--lines": diff ? 0 : expected }}>
      {!diff && (isNear || problem) && <Awaited {...{ problem, onRetry }} />}
      <Listing lines={lines} first={FIRST_LINES} quoting={quotingOf(remote, path)} />
      {diff?.patch === "" && <Remark>{before && after ? "Only its encoding differs." : "It is empty."}</Remark>}
      {diff && diff.patch === undefined && <Remark>It is not text.</Remark>}
      {diff?.cut && <Remark>The diff is cut at {describeSize(REVIEW_LIMITS.textBytes)}.</Remark>}
    </div>
  );
}

export function FileDiff({
  remote,
  file,
  folded,
}: Pick<ReviewScene, "remote"> & { file: ReviewedFile; folded: boolean }) {
  const { path, oldPath, kind, before, after, lines, modes, isLink } = file;
  const nameAt = path.lastIndexOf("/") + 1;
  const head = (
    <>
      <span class="fill">
        <span class="minor">{escapeLine(path.slice(0, nameAt))}</span>
        <b>{escapeLine(path.slice(nameAt))}</b>
        {oldPath && <span class="minor"> from {escapeLine(oldPath)}</span>}
      </span>
      <span class="fold-outcome beside fixed minor">
        {KINDS[kind]} {lines && before !== after && <Counts {...lines} />}
      </span>
    </>
  );
  const body = () => (
    <>
      {modes && <Remark>Its mode went from {modes.map((mode) => mode.toString(8)).join(" to ")}.</Remark>}
      {isLink && <Remark>It is a link. This is where it points.</Remark>}
      {before !== after && <Hunks key={`${before} ${after}`} {...{ remote, file }} />}
      {after && (
        <a class="quiet beside" href={linkTo(remote.view().sessionState.sessionId, { view: "changes", path })}>
          Open the file<span class="unseen"> {escapeLine(path)}</span>
        </a>
      )}
    </>
  );
  const startsFolded =
    kind === "deleted" || (before === after && !modes) || (lines && lines.added + lines.removed > FIRST_LINES);
  return <Fold kind="box changed" unfolded={!folded && !startsFolded} {...{ head, body }} />;
}

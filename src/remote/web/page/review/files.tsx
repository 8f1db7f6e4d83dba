// The project's folders and files, read-only.
import { useMemo, useState } from "preact/hooks";
import { escapeLine } from "../../../../text/escape.ts";
import { REVIEW_LIMITS, type ReviewReplies } from "../../../protocol/review.ts";
import { linkTo, type ReviewPlace } from "../address.ts";
import { languageOf } from "../code/colours.tsx";
import { displayed, Listing } from "../code/listing.tsx";
import { useCount, useLoaded } from "../hooks.ts";
import { folderName, Icon, Search } from "../parts.tsx";
import { Shown } from "../pictures.tsx";
import { Awaited, describeSize, Remark } from "./remarks.tsx";
import { quotingOf, type ReviewScene } from "./scene.ts";

const FIRST_LINES = 1000;
const SEARCH_MS = 150;

type Opened<Kind> = Extract<ReviewReplies["file"], { kind: Kind }>;
type FileProps = ReviewScene & { place: ReviewPlace };

function Folder({ remote, view, place, folder }: FileProps & { folder: Opened<"folder"> }) {
  const [search, setSearch] = useState("");
  const [tries, onRetry] = useCount();
  const query = search.trim();
  const found = useLoaded(() => (query ? remote.askServer("files", { query }) : undefined), [query, tries], SEARCH_MS);
  const [names, within] = query ? [found.data?.paths, ""] : [folder.names, folder.path && `${folder.path}/`];
  const linkFor = (name: string) =>
    linkTo(view.sessionState.sessionId, { ...place, path: within + name.replace(/\/$/, "") });
  return (
    <>
      <Search label="Search the project's file names" onInput={setSearch} />
      <div class="stack">
        {names?.map((name) => (
          <a key={name} class="option beside" href={linkFor(name)}>
            <Icon name={name.endsWith("/") ? "folder" : "file"} /> <span>{escapeLine(name)}</span>
          </a>
        ))}
      </div>
      {!names && <Awaited problem={found.problem} onRetry={onRetry} />}
      {names?.length === 0 && (
        <Remark>{query ? "No name matches. What git ignores is not searched." : "It is empty."}</Remark>
      )}
      {found.data?.more && <Remark>More match. Type more of the name.</Remark>}
      {!query && folder.more > 0 && <Remark>And {folder.more} more. Search for one by its name.</Remark>}
    </>
  );
}

function Text({ remote, file: { path, text, bytes, cut } }: ReviewScene & { file: Opened<"text"> }) {
  const lines = useMemo(() => {
    const language = languageOf(path);
    const texts = text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
    return texts.map((line, at) => ({ kind: "", text: displayed(line), number: at + 1, language }));
  }, [path, text]);
  return (
    <>
      {cut && (
        <Remark>
          This is the first {describeSize(REVIEW_LIMITS.textBytes)} of {describeSize(bytes)}.
        </Remark>
      )}
      {text === "" && <Remark>It is empty.</Remark>}
      <Listing lines={lines} first={FIRST_LINES} quoting={quotingOf(remote, path)} />
    </>
  );
}

export function ProjectFile(props: FileProps) {
  const { remote, view, stamp, place } = props;
  const { path = "" } = place;
  const [tries, onRetry] = useCount();
  const { latest: file, problem } = useLoaded(() => remote.askServer("file", { path }), [stamp, tries]);
  return (
    <>
      <h2>{escapeLine(path) || folderName(view.cwd)}</h2>
      {(problem || !file) && <Awaited {...{ problem, onRetry }} />}
      {!problem && file?.kind === "folder" && <Folder {...props} folder={file} />}
      {!problem && file?.kind === "text" && <Text {...props} file={file} />}
      {!problem && file?.kind === "picture" && <Shown picture={file.picture} alt={path} />}
      {!problem && file?.kind === "binary" && (
        <Remark>
          These {describeSize(file.bytes)} are neither text nor a picture of at most{" "}
          {describeSize(REVIEW_LIMITS.pictureBytes)}.
        </Remark>
      )}
    </>
  );
}

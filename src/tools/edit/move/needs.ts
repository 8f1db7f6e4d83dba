import { dirname } from "node:path";
import { listSome } from "../../../base/quote.ts";
import type { Version } from "../../../change/version.ts";
import { DATA_KINDS } from "../../../languages/kinds.ts";
import { importsOf, namesUsedIn, unpackedIn } from "../../../outline/imports.ts";
import type { Outline } from "../../../outline/types.ts";
import { type WarningBlock, warning } from "../../../report/blocks.ts";
import { escapeLine } from "../../../text/escape.ts";
import type { Span } from "../../../text/text-file.ts";
import { outlineOf } from "../../shared/structure.ts";
import type { Draft } from "../draft.ts";

const MAX_NAMED = 30;
/** Languages in which the files of one folder see each other's names. */
const FOLDER_IS_SCOPE = new Set(["Go", "Java", "Kotlin", "C#", "Swift", "Scala"]);

const topNames = (outline: Outline | string) =>
  typeof outline === "string"
    ? []
    : outline.symbols.filter(({ kind }) => !DATA_KINDS.has(kind)).map(({ name }) => name);

/** After code has gone from one file to another: the names that each of them now uses and lacks, or has and no longer uses. */
export async function warnOfNeeds(
  source: Draft,
  sourceAfter: Version,
  target: Draft,
  targetAfter: Version,
  spans: Span[],
): Promise<WarningBlock[]> {
  const outline = await source.outline();
  if (typeof outline === "string" || topNames(outline).length === 0) return [];
  const { language } = outline;
  const known = async ({ path, context }: Draft, { file }: Version) =>
    new Set([
      ...topNames(await outlineOf(path, file, context, { useDisk: false })),
      ...importsOf(language, file.decode()).keys(),
      ...unpackedIn(file.decode()),
    ]);
  const [inTarget, inSource] = [await known(target, targetAfter), await known(source, sourceAfter)];

  const imports = importsOf(language, source.file.decode());
  const sharesNames = FOLDER_IS_SCOPE.has(language) && dirname(source.path.real) === dirname(target.path.real);
  const declared = new Set(sharesNames ? [] : [...topNames(outline), ...unpackedIn(source.file.decode())]);
  const taken = [...namesUsedIn(language, spans.map((span) => source.file.decode(span)).join("\n"))];
  const lacking = taken.filter((name) => !inTarget.has(name));
  const byStatement = Map.groupBy(
    lacking.filter((name) => imports.has(name)),
    (name) => imports.get(name),
  );
  const used = namesUsedIn(language, sourceAfter.file.decode());
  const stillUsed = [...used].filter((name) => declared.has(name) && !inSource.has(name));
  const unused = taken.filter((name) => imports.has(name) && inSource.has(name) && !used.has(name));

  const statements = [...byStatement].map(
    ([statement = "", names]) => `${names.join(", ")} (${statement.slice(0, 160)})`,
  );
  const names = lacking.filter((name) => declared.has(name) && !imports.has(name));
  const facts = [
    statements.length > 0 && `${target.path.shown} lacks the imports of ${listSome(statements, MAX_NAMED, "; ")}.`,
    names.length > 0 && `${target.path.shown} uses ${listSome(names, MAX_NAMED)} of ${source.path.shown}.`,
    stillUsed.length > 0 && `${source.path.shown} still uses ${listSome(stillUsed, MAX_NAMED)}.`,
    unused.length > 0 && `${source.path.shown} no longer uses its imports of ${listSome(unused, MAX_NAMED)}.`,
  ].filter(Boolean);
  return facts.length > 0 ? [warning("missing-names", escapeLine(facts.join(" ")))] : [];
}

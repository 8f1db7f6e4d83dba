import { writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { compilePattern } from "../../../src/search/text/pattern.ts";
import { searchText } from "../../../src/search/text/search.ts";
import { surveyFolder } from "../../../src/search/text/survey.ts";
import { detectEncoding } from "../../../src/text/detect-encoding.ts";
import { readWhole } from "../../../src/text/disk.ts";
import { TextFile } from "../../../src/text/text-file.ts";
import { makeProject } from "../../support/project.ts";

const JAPANESE = iconv.encode("// ソースの表を表示する\n", "shift_jis");

function load(path) {
  const { bytes } = readWhole({ absolute: path, real: path, shown: path });
  const encoding = detectEncoding(bytes);
  return encoding && { file: new TextFile(bytes, encoding) };
}

const search = (path, pattern, source = {}, limit = 100) =>
  searchText({ pattern, path, cwd: path, isFolder: true, limit }, { load, isReadByName: () => false, ...source });

test.each(["needle", "ne+dle"])("hits for %s belong to the text that they come with", async (pattern) => {
  const root = makeProject({ "a.txt": "needle\n", "b.txt": "needle\nneedle\n", "c.txt": "needle" });
  const changes = { "a.txt": "gone\n", "b.txt": "new\nlines\nneedle\n" };
  function changeThenLoad(path) {
    const content = changes[relative(root, path)];
    if (content) writeFileSync(path, content);
    return load(path);
  }
  const { files } = await search(root, pattern, { load: changeThenLoad }, 2);
  expect(files.map(({ count, hits, loaded }) => [count, hits[0].line, loaded.file.text(hits[0].line - 1)])).toEqual([
    [1, 3, "needle"],
    [1, 1, "needle"],
  ]);
});

test.each([
  ["reads binary files too", 60_000],
  ["is too slow for that", 0],
])("a survey that %s finds the files that ripgrep reads wrongly", async (_, patienceMs) => {
  const late = `${"text\n".repeat(3000)}\0\nneedle\n`;
  const root = makeProject({ "early.bin": "\0needle", "late.log": late, "plain.txt": "needle", "x.txt": "x" });
  const survey = await surveyFolder({ root }, compilePattern({ pattern: "needle" }), () => false, patienceMs);
  expect(survey).toMatchObject({
    candidates: [{ path: join(root, "late.log") }, { path: join(root, "plain.txt"), count: 1 }],
    binaries: [join(root, "early.bin")],
    problems: [],
  });
});

test("among thousands of files, those in a legacy encoding are still counted as text", async () => {
  const plain = Array.from({ length: 5100 }, (_, n) => [`plain/${n}.txt`, "\\\n"]);
  const legacy = Array.from({ length: 200 }, (_, n) => [`${n % 2 ? "a" : "z"}/${n}.txt`, JAPANESE]);
  const root = makeProject(Object.fromEntries([...plain, ...legacy]));
  expect((await search(root, "\\\\")).files).toHaveLength(5100);
  expect((await search(root, "表示")).files).toHaveLength(200);
});

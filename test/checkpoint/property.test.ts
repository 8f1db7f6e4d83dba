import { expect, test } from "vitest";
import { startWithPerson } from "../support/checkpoints.ts";
import { createRandom } from "../support/random.ts";
import { INIT, sh, treeOf } from "../support/trees.ts";

const SEEDS = Number(process.env.CHECKPOINT_SEEDS ?? 6);
const [PROMPTS, CALLS] = [3, 6];
const NAMES = ["a", "b.txt", "with space", "-dash", "é", ":(top)x", "*", "new\nline", "CMakeLists.txt"];
const CONTENTS = ["one\ntwo\n", "one\r\ntwo\r\n", "mixed\r\nends\nno end", "\ufeffbom\n", "$Id$\n", "", "\0\x01"];
const MODES = ["600", "644", "664", "700", "755", "444", "4755"];
const FILES = {
  ".gitattributes": "* text=auto eol=crlf ident\n",
  ".gitignore": "*.log\n",
  "kept.log": "ignored",
  "src/a": "a\n",
  "src/deep/b": "b\r\n",
  "nested/c": "c\n",
  "nested/inner/d": "d\r\n",
  "module/e": "e\n",
};
const SET_UP = `mkdir empty; mkdir -m 700 private; echo p > private/p; ln -s src link
  (cd nested/inner; ${INIT}); (cd nested; ${INIT}); (cd module; ${INIT}); git init -q; echo nested > .git/info/exclude
  ${INIT}; : > .git/info/exclude; git config core.autocrlf true`;

const isInRepository = (path) => /(?:^|\/)\.git\//.test(path);
const quoted = (path) => `'./${path.replace(/\/$/, "")}'`;

/** A call for the tree as it is. It may fail, as a model's may. */
function nextCall({ pick, int }, cwd) {
  const tree = treeOf(cwd, (path) => !isInRepository(path) && !/^\.git|\.log$/.test(path));
  const paths = Object.keys(tree);
  const folders = paths.filter((path) => path.endsWith("/"));
  const files = ["missing", ...paths.filter((path) => !path.endsWith("/") && !tree[path].startsWith("->"))];
  // No checkpoint holds a `.git`, so a folder with one stays where it is.
  const any = () =>
    quoted(pick(["missing", ...paths.filter((path) => !/^(?:nested|nested\/inner|module)\/$/.test(path))]));
  const freshPath = () => pick(["", ...folders]) + pick(NAMES);
  const [file, fresh] = [() => quoted(pick(files)), () => quoted(freshPath())];
  const fill = (path) => `echo ${Buffer.from(pick(CONTENTS)).toString("base64")} | base64 -d > ${path}`;
  const [one, other] = [any(), fresh()];
  const commands = [
    fill(fresh()),
    fill(file()),
    `echo ${int(0, 99)} >> ${file()}`,
    `sed -i 's/$/\\r/' ${file()}`,
    `sed -i 's/\\r$//; y/one/two/' ${file()}`,
    `mv ${any()} ${fresh()}`,
    `mv -T ${file()} ${file()}`,
    `cp -a ${any()} ${fresh()}`,
    `rm -rf ${any()}`,
    `chmod ${pick(MODES)} ${file()}`,
    `ln -sfn ${pick(["src", "../a", "nowhere"])} ${fresh()}`,
    `rm -rf ${one}; ln -s ${pick(["src", "nowhere"])} ${one}`,
    `rm -rf ${one}; mkdir ${one}; ${fill(`${one}/a`)}`,
    `rm -rf ${one}; ${fill(one)}`,
    `mkdir -p ${other}/x/y`,
  ];
  const path = `./${pick(files)}`;
  return pick([
    ["write", { path: `./${freshPath()}`, content: pick(CONTENTS.slice(0, -1)) }],
    ["edit", { path, edits: [{ insert_after: { anchor: "0", new_text: `added ${int(0, 99)}` } }] }],
    ["edit", { path, edits: [{ move_file: `./${freshPath()}` }] }],
    ["edit", { path, edits: [{ delete_file: true }] }],
    ...commands.map((command) => ["bash", { command }]),
  ]);
}

test.each(Array.from({ length: SEEDS }, (_, seed) => seed))(
  "undo and redo give back the exact tree, and no repository changes (seed %i)",
  async (seed) => {
    const random = createRandom(seed);
    const pi = await startWithPerson(FILES, { setUp: SET_UP });
    const repositories = () => [
      treeOf(pi.cwd, isInRepository),
      sh(pi.cwd, "find . -path '*/.git/*' -printf '%p %C@\\n'"),
    ];
    const files = () => treeOf(pi.cwd, (path) => !isInRepository(path));
    const [untouched, trees] = [repositories(), [files()]];

    for (let prompt = 0; prompt < PROMPTS; prompt++) {
      const replies = Array(CALLS).fill(() => [nextCall(random, pi.cwd)]);
      await pi.prompt("Change things.", [["bash", { command: `echo ${prompt} >> .git-count` }]], ...replies);
      trees.push(files());
    }
    for (const tree of trees.slice(0, -1).reverse()) {
      await pi.hashline("undo");
      expect(files()).toEqual(tree);
    }
    for (const tree of trees.slice(1)) {
      await pi.hashline("redo");
      expect(files()).toEqual(tree);
    }
    expect(pi.person.notices.join("\n")).not.toMatch(/Not |Later/);
    expect(repositories()).toEqual(untouched);
  },
);

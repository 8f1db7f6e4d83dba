import { expect, it } from "vitest";
import { classifyChange } from "../../src/outline/classify.ts";
import { reviewChange } from "../../src/outline/review.ts";
import { outliner } from "./helpers.ts";

const review = (path, before, after) => reviewChange(outliner, { path, before, after });

it.each([
  ["a.ts", "let a;\nlet b = ;\n", 2],
  ["a.py", "def f():\n    a = 1\n      b = 2\n", 3],
  ["a.py", "def f():\nreturn 1\n", 2],
  ["a.c", "int f() {\n  int a = 1\n  return a;\n}\n", 2],
  ["a.c", "int f() {\n  g(1;\n}\n", 2],
  ["A.java", "class A {\n  int a = 1\n}\n", 2],
  ["a.rs", "fn f() {\n  let = ;\n}\n", 2],
  ["a.css", "a {}\nb {\n", 2],
  ["a.sh", "if true; then\n", 1],
  ["a.json", '{\n"a": 1,\n}', 3],
  ["a.yml", "a: 1\na: 2\n", 2],
  ["a.toml", "a = 1\nb = [\n", 2],
])("reports the error in %s %j", async (path, after, line) => {
  expect((await review(path, undefined, after)).syntaxError?.line).toBe(line);
});

it.each([
  ["a.c", "void f() {\n  list_for_each(p, list) {\n    g(va_arg(p, char *));\n  }\n}\n"],
  ["a.js", "const a = <b />;\nreturn a;\n"],
  ["a.css", "a { background: url(./a.jpg); }\n"],
  ["a.yaml", "{{- if .Values.on }}\na: {{ .Values.a }}\n{{- end }}\n"],
  ["tsconfig.json", '{ // note\n"a": 1,\n}'],
])("lets valid %s pass", async (path, after) => {
  expect((await review(path, undefined, after)).syntaxError).toBeUndefined();
});

it("is silent about an old error that moved, or that a fix uncovered", async () => {
  const before = "let a = ;\nlet b;\nlet c = ;\n";
  expect((await review("a.ts", before, `let z;\n${before}`)).syntaxError).toBeUndefined();
  expect((await review("a.ts", before, before.replace("a = ;", "a;"))).syntaxError).toBeUndefined();
});

it("names what was added, removed and changed", async () => {
  const before = "class A:\n    def kept(self): pass\n    def edited(self): pass\ndef gone(): pass\n";
  const after = "class A:\n    def kept(self): pass\n\n    def new(self): pass\n    def edited(self): return 1\n";
  expect(await review("a.py", before, after)).toEqual({
    symbols: { added: ["A.new"], removed: ["gone"], changed: ["A.edited"] },
  });
});

it.each([
  ["a.ts", "if(a){b(1,2)}", "  if (a) {\n  b(1, 2)\n}", "whitespace-only"],
  ["a.ts", 'f("a b")', 'f("a  b")', "semantic"],
  ["a.ts", "let a", "leta", "semantic"],
  ["a.ts", "// note\nrun()", "// note run()", "semantic"],
  ["a.ts", "a + +b", "a ++b", "semantic"],
  ["a.py", "    run()", "run()", "semantic"],
  ["a.py", "f(a,\n  b)", "f(a, b)  ", "whitespace-only"],
  ["a.yml", "  a: 1", "a: 1", "semantic"],
  ["Makefile", "\tcc a.c", "    cc a.c", "semantic"],
  ["a.sh", "a=1", "a = 1", "semantic"],
  ["a.css", "a .b {}", "a.b {}", "semantic"],
])("in %s, %j to %j is %s", (path, removed, added, expected) => {
  expect(classifyChange(path, removed, added)).toBe(expected);
});

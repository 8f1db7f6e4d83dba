import { expect, it } from "vitest";
import { rewriteStructure } from "../../../src/search/structure/rewrite.ts";

async function rewritten(path, text, pattern, rewrite) {
  let [result, from] = ["", 0];
  for (const { start, end, replacement } of await rewriteStructure({ path, text, pattern, rewrite })) {
    expect(start).toBeGreaterThanOrEqual(from);
    result += text.slice(from, start) + replacement;
    from = end;
  }
  return result + text.slice(from);
}

it.each([
  ["comments and strings", "a.ts", '// f(1)\n"😀 f(2)"; f(é);', "f($A)", "g($A)", '// f(1)\n"😀 f(2)"; g(é);'],
  ["nested matches", "a.js", "f(f(1), f(2));", "f($$$A)", "g($$$A)", "g(g(1), g(2));"],
  ["a chain", "a.js", "a.m().m();", "$X.m()", "m($X)", "m(m(a));"],
  ["an empty list", "a.js", "f(); f(1, 2);", "f($$$A)", "g(0, $$$A)", "g(0); g(0, 1, 2);"],
  [
    "an else",
    "a.js",
    "if (a) { b() } else { c() }",
    "if ($A) { $$$B }",
    "if (!$A) { $$$B }",
    "if (!a) { b() } else { c() }",
  ],
  [
    "an else in Python",
    "a.py",
    "if a:\n  b()\nelse:\n  c()\n",
    "if $A:\n  $$$B",
    "if not $A:\n  $$$B",
    "if not a:\n  b()\nelse:\n  c()\n",
  ],
  [
    "a modifier",
    "a.js",
    "async function f(a) { b() }",
    "function f($$$) { $$$B }",
    "function g() { $$$B }",
    "async function g() { b() }",
  ],
  ["a repeated name", "a.js", "a.b && a.b();", "$A && $A()", "$A?.()", "a.b?.();"],
  ["a trailing comma", "a.js", "f(\n  1,\n);", "f($A)", "g($A)", "g(1);"],
  ["a comment in a list", "a.js", "f(/* a */ 1, 2 /* b */);", "f($$$A)", "g($$$A)", "g(/* a */ 1, 2 /* b */);"],
  ["a semicolon not spelled", "a.js", "var a = 1;", "var $A = $B", "let $A = $B", "let a = 1;"],
  ["a semicolon spelled once", "a.js", "var a = 1;", "var $A = $B", "let $A = $B;", "let a = 1;"],
  ["a deleted statement", "a.js", "log(1);\nb();", "log($A);", "", "\nb();"],
  ["a deleted call in a loop's head", "a.js", "for (f();;) {}", "f()", "", "for (;;) {}"],
  ["a field", "A.java", "class A { int a = 1; }", "int $A = $B", "long $A = $B", "class A { long a = 1; }"],
  ["a call in C", "a.c", "void m() { f(1); }", "f($A)", "g($A)", "void m() { g(1); }"],
  [
    "a C++ body",
    "a.cc",
    "void f(int n) { a(); b(); }",
    "void f($$$A) { $$$B }",
    "int g($$$A) { $$$B }",
    "int g(int n) { a(); b(); }",
  ],
  [
    "an HCL block",
    "a.tf",
    'm "a" {\n  x = 1\n  y = 2\n}\n',
    "m $N { $$$B }",
    "n $N {\n  $$$B\n}",
    'n "a" {\n  x = 1\n  y = 2\n}\n',
  ],
  ["a macro", "a.rs", "fn m() { assert!(f(vec![1])); }", "f($A)", "g($A)", "fn m() { assert!(g(vec![1])); }"],
  ["a component", "a.vue", "<p>f(1)</p><script>f(2)</script>", "f($A)", "g($A)", "<p>f(1)</p><script>g(2)</script>"],
  ["PHP's variables", "a.php", "<?php f($a);", "f($A)", "g($A, $_GET, $b)", "<?php g($a, $_GET, $b);"],
  [
    "indentation, CRLF and a long string",
    "a.py",
    'def m():\r\n  if a:\r\n    b("""\r\n    x""")\r\n    c()\r\n',
    "if $A:\n  $$$B",
    "with lock:\n  if $A:\n    $$$B",
    'def m():\r\n  with lock:\r\n    if a:\r\n      b("""\r\n    x""")\r\n      c()\r\n',
  ],
])("minds %s", async (_, path, text, pattern, rewrite, expected) => {
  expect(await rewritten(path, text, pattern, rewrite)).toBe(expected);
});

it.each([
  ["f(1, /* why */ 2);", "f($A, $B)", "/* why */"],
  ["class C { async *f() { a() } }", "async f() { $A }", "*"],
])("refuses to drop a part of %s", async (text, pattern, lost) => {
  await expect(rewritten("a.js", text, pattern, "$A")).rejects.toThrow(`line 1 also holds "${lost}"`);
});

it("adds no line break to a minified file", async () => {
  const text = "f(1,[2,3]);".repeat(5000);
  expect(await rewritten("a.js", text, "f($$$A)", "g($$$A)")).toBe(text.replaceAll("f", "g"));
});

it.each([
  ["a.xyz", "f($A)", "g($A)", "unknown-language"],
  ["a.js", "f(((", "g()", "invalid-pattern"],
  ["a.js", "f($A)", "g($B)", "invalid-pattern"],
  ["a.js", "f($$$)", "g($$$)", "invalid-pattern"],
])("refuses %s, %s to %s", async (path, pattern, rewrite, code) => {
  await expect(rewriteStructure({ path, text: "f(1)", pattern, rewrite })).rejects.toMatchObject({ code });
});

import { expect, it } from "vitest";
import { searchStructure } from "../../../src/search/structure/search.ts";
import { makeProject } from "../../support/project.ts";

const CPP =
  "void Spin(int n) { a(); int b; }\nclass A {\n  void Spin() { x(); }\n  void Other(int);\n};\nint Spin() { return 1; }\n";
const HCL =
  'resource "aws_vpc" "this" {\n  a = f(2)\n  tags {\n    c = var.x\n  }\n}\nresource "aws_eip" "ip" {}\nresource "aws_vpc" "b" {}\n';
const CLASS = "class A {\n  void f(int a) {\n    int y = g(1);\n  }\n  int x = 1;\n  A(int a) { b(); }\n}\n";
const SCRIPT =
  "class A {\n  f(a) { g(1); }\n  async h() {}\n}\nconst o = { k: 1 };\ntry { a() } catch (e) { b() }\nswitch (a) {\n  case 1: b();\n}\ninterface I { g(a); }\n";
const RUST =
  'fn f() {\n  assert!(re.is_match("é"));\n  let v = vec![re.is_match(a), b];\n  re.is_match(c);\n  println!("re.is_match(d) {}", format!("{}", 1));\n}\nwhen! {\n  fn g() { re.is_match(e); }\n}\n';

it.each([
  ["a.cpp", CPP, "void Spin($$$A) { $$$B }", [1, 3]],
  ["a.cpp", CPP, "$T $F($$$) { $$$ }", [1, 3, 6]],
  ["a.cpp", CPP, "void $F($$$) { $$$ x(); $$$ }", [3]],
  ["a.cpp", CPP, "class $C { $$$ }", [2]],
  ["a.cpp", CPP, "class $C { $$$ };", [2]],
  ["a.cpp", CPP, "Other($A)", []],
  ["a.cpp", CPP, "void Other($$$);", [4]],
  ["a.cpp", CPP, "return $A", [6]],
  ["a.c", "int f(int n) {\n  return n * g(2);\n}\n", "$A * $B", [2]],
  ["a.c", "int f(int n) {\n  return n * g(2);\n}\n", "int f($$$) { $$$ }", [1]],
  ["a.tf", HCL, 'resource "aws_vpc" $N { $$$ }', [1, 8]],
  ["a.tf", HCL, 'resource "aws_vpc" "$N" {\n  $$$BODY\n}', [1, 8]],
  ["a.tf", HCL, "resource $$$ { $$$ }", [1, 7, 8]],
  ["a.tf", HCL, "resource $T $N { $$$ a = $V $$$ }", [1]],
  ["a.tf", HCL, "resource $T $N { $$$ c = $V $$$ }", []],
  ["a.tf", HCL, "f($A)", [2]],
  ["a.tf", HCL, "var.$X", [4]],
  ["a.tf", HCL, "c = $V", [4]],
  ...["A.java", "A.cs"].flatMap((name) => [
    [name, CLASS, "void f($$$A) { $$$B }", [2]],
    [name, CLASS, "int $X = $V;", [3, 5]],
    [name, CLASS, "int $X = $V", [3, 5]],
    [name, CLASS, "A($$$) { $$$ }", [6]],
    [name, CLASS, "g($A)", [3]],
  ]),
  ["a.ts", SCRIPT, "f($$$A) { $$$B }", [2]],
  ["a.ts", SCRIPT, "async $F($$$) { $$$ }", [3]],
  ["a.ts", SCRIPT, "k: $V", [5]],
  ["a.ts", SCRIPT, "catch ($E) { $$$ }", [6]],
  ["a.ts", SCRIPT, "case $A: $$$B", [8]],
  ["a.ts", SCRIPT, "g($A);", [2]],
  ["a.ts", "class A { a = 1 }\nb = 2;\n", "$A = $B", [2]],
  ["a.c", "void f() {\n  Box *b = g();\n}\n", "Box *$B = $V", [2]],
  ["a.css", "a {\n  color: red;\n}\nb { color: blue }\n", "color: $V", [2, 4]],
  ["a.json", '{\n"a": 1,\n"b": 2\n}', '"a": $V', [2]],
  ["a.dart", "void f() {\n  g(1);\n}\n", "g($A)", [2]],
  ["a.php", "<?php\nclass A {\n  public function f($a) { g($a); }\n}\n", "public function f($$$) { $$$ }", [3]],
  ["a.py", "try:\n  a = {'k': 1}\nexcept E:\n  pass\n", "'k': $V", [2]],
  ["a.rs", RUST, "$S.is_match($A)", [2, 3, 4, 8]],
  ["a.rs", RUST, "format!($$$)", [5]],
  ["a.rs", RUST, "format($$$)", []],
  ["a.rs", RUST, "[$$$]", []],
  ["a.rs", RUST, "re", [2, 3, 4, 8]],
])("%# in %s", async (name, text, pattern, lines) => {
  const result = await searchStructure({ path: makeProject({ [name]: text }), pattern, limit: 100 });
  expect({ pattern, lines: result.files.flatMap(({ ranges }) => ranges.map(({ startLine }) => startLine)) }).toEqual({
    pattern,
    lines,
  });
  expect(result).toMatchObject({ totalMatches: lines.length, warnings: [] });
});

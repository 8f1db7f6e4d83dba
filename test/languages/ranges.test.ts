import { describe, expect, it } from "vitest";
import { formatMap } from "../../src/outline/map.ts";
import { joinPath, pathOf, placesOf } from "../../src/outline/places.ts";
import { outliner } from "../outline/helpers.ts";

/** Every symbol as `Outer.name first-last`, with a `?` if its range is unsure. */
function rangesOf({ symbols }) {
  const rows = placesOf(symbols).map((place) => {
    const { startLine, endLine, unsure } = place.symbol;
    return `${joinPath(pathOf(place))} ${startLine}${endLine > startLine ? `-${endLine}` : ""}${unsure ? "?" : ""}`;
  });
  return rows.join(", ");
}

const optionalBody = (name) => `int ${name}(int n)\n#if BODIES\n{\nreturn n;\n}\n#else\n;\n#endif\n\n`;

const VALID = {
  "a.c": [
    [
      "struct class {\nint new;\n};\nstruct namespace *ns(void) {\nint a;\n}\nstruct operator *op(void) {\n}",
      "class 1-3, class.new 2, ns 4-6, op 7-8",
    ],
    ['const char * LIBCALL shelf_name(int id) {\nreturn "a";\n}', "shelf_name 1-3"],
    ["int LIBCALL thrice(int n) { return 3 * n; }", "thrice 1"],
    ["void f(void *p) {\nowner_of(p, struct box, link)->n++;\neach_item(p, list) {\ng(p);\n}\n}", "f 1-6"],
    [
      "LIB_API(int)\nfirst(void);\nBOOL\nsecond(void) {\n}\nLIB_EXPORT\nint third(void);",
      "first 1-2, second 3-5, third 6-7",
    ],
    ["int sum(a, b)\nint a;\nchar *b;\n{\nreturn a;\n}\nint after;", "sum 1-6, after 7"],
    [
      "extern int sum OF((int a));\nint (max)(int a, int b);\nvoid (*on(int n))(int);\nvoid (*hook)(int);",
      "sum 1, max 2, on 3, hook 4",
    ],
    ["MAKE_TREE(a, b)\n\nMAKE_LIST(a);\nstruct box;\nstruct box *make(void) {\n}", "make 5-6"],
    ["int a = 1, *b, c[2] = {1, 2};\nint d; /* one\n  two */\nint e;", "a 1, b 1, c 1, d 2-3, e 4"],
    ["struct PACKED box {\nint n : 3;\nunion { int a; } u;\n} ALIGNED(8);", "box 1-4, box.n 2, box.u 3, box.u.a 3"],
    ["#ifdef WIDE\nint f(long n) {\n#else\nint f(int n) {\n#endif\nreturn 1;\n}\nint g;", "f 1-7, g 8"],
    ["#ifdef A\nint f(void) { return 1; }\n#else\nint f(void) { return 2; }\n#endif", "f 2, f 4"],
    ["void f(void) {\n#ifdef A\ng();\n#else\nif (x) {\n#endif\nh();\n#ifndef A\n}\n#endif\n}", "f 1-11"],
    ["#if 0\nIt's { gone.\n#endif\nint f(void);", "f 4"],
    ["#define OPEN(x) { \\\n  x\nchar *s = \"}\", c = '{'; // }\nTEST_IMPL(ping) {\n}", "OPEN 1-2, s 3, c 3, ping 4-5"],
  ],
  "a.cpp": [
    ["void f() {\nstruct {\nbool ok() { return true; }\n} one;\n}", "f 1-5, f.ok 3"],
    [
      "class Till {\nvoid Drain(int n)\nNEEDS_LOCK(mu_) {\ntotal_ -= n;\n}\nint total_;\n};",
      "Till 1-7, Till.Drain 2-5, Till.total_ 6",
    ],
    [
      "class Gate {\npublic:\nvoid Shut() TAKES_LOCK();\nint n_ GUARDED_BY(mu_) = 0;\n};",
      "Gate 1-5, Gate.Shut 3, Gate.n_ 4",
    ],
    ['LIB_INLINE std::string shelf_name(int id) {\nreturn "a";\n}', "shelf_name 1-3"],
    ["LIB_INLINE Shelf::Shelf(int n)\n: size_(n),\nused_(0) {\nfill();\n}", "Shelf.Shelf 1-5"],
    [
      "Shelf::Shelf() try : size_{1}, Base<T>{2} {\n} catch (...) {\n}\nShelf::~Shelf() = default;",
      "Shelf.Shelf 1-3, Shelf.~Shelf 4",
    ],
    [
      'LIB_BEGIN_NAMESPACE\nclass LOCKABLE("a") Lock final : Base<A, B> {\nQ_OBJECT\npublic slots:\nvoid go();\n};\nLIB_END_NAMESPACE',
      "Lock 2-6, Lock.go 5",
    ],
    [
      "template <class T, int N = (1 > 2)>\nrequires requires(T t) { t.go(); }\nauto go(T t) -> decltype(t.f()) {\n}",
      "go 1-4",
    ],
    ["void f()\nrequires requires { g(); }\n{\n}\nint after;", "f 1-4, after 5"],
    [
      "struct A {\nbool operator<(A b) const;\nA& operator=(A&&) = delete;\nint operator()(int);\noperator bool();\n};",
      "A 1-6, A.operator< 2, A.operator= 3, A.operator() 4, A.operator bool 5",
    ],
    [
      'namespace a::b {\nauto s = R"x(\n})")x";\nusing Id = int;\nint n{1\'000};\n}',
      "a::b 1-6, a::b.s 2-3, a::b.Id 4, a::b.n 5",
    ],
    [
      "TEST(Shelf, Fills) {\nstruct point p {};\nstruct Local {\nvoid go() {}\n};\n}",
      "TEST 1-6, TEST.Local 3-5, TEST.Local.go 4",
    ],
    [
      "template <class K>\nstruct List<K>::Node {\n};\nenum class Hue : int {\nred = f(1, 2),\nblue\n};",
      "List.Node 1-3, Hue 4-7, Hue.red 5, Hue.blue 6",
    ],
  ],
  "a.cs": [
    ["class A {\nobject[] F(object method) => [method];\n}", "A 1-3, A.F 2"],
    [
      `interface ITill\n{\n${optionalBody("Sum")}${optionalBody("Count")}void Reset();\n}`,
      "ITill 1-22, ITill.Sum 3-10, ITill.Count 12-19, ITill.Reset 21",
    ],
    [
      "class Till\n{\n#if FAST\npublic int Sum(Span<int> xs)\n#else\npublic int Sum(int[] xs)\n#endif\n{\nreturn xs.Length;\n}\n}",
      "Till 1-11, Till.Sum 3-10",
    ],
    ["/// Doc.\n#if OLD\n[Serializable]\n#endif\nclass A\n#if NEW\n: IB\n#else\n: IC\n#endif\n{\n}", "A 1-12"],
    ["class A {\n#region All\n#if X\nvoid F() {}\n#else\nvoid G() {}\n#endif\n#endregion\n}", "A 1-9, A.F 4, A.G 6"],
    [
      'class A {\n#if X\nstring s = @"\\", t = $"{f("}")}{{";\n#else\nstring u = @"\n#endif\n";\n#endif\n}',
      "A 1-9, A.s 3, A.u 5-7",
    ],
  ],
  "a.rs": [
    ["/// Doc.\n\n#[derive(Clone)]\nstruct A;\n//// A rule.\nstruct B;", "A 1-4, B 6"],
    ["when_net! {\npub fn dial(port: u16) -> bool {\nport > 0\n}\n}", "dial 2-4"],
    ["impl Line {\nwhen_net! {\n/// Doc.\n#[inline]\npub fn dial(&self) {\n}\n}\n}", "impl Line 1-8, Line.dial 3-6"],
    ["a::when_net! {\nb::when_io!(\nstruct S<'a>(&'a str);\nconst C: char = '}';\n);\n}", "S 3, C 4"],
    ["lazy_static! {\nstatic ref ALL: u8 = 1;\n}\nproptest! {\nfn adds(a in 0..9) {\n}\n}", "ALL 2, adds 5-6"],
    [
      "macro_rules! make {\n($n:ident) => { inner! { fn $n() {} } };\n}\nfn f() {\nquote! { fn #name() {} };\n}",
      "make 1-3, f 4-6",
    ],
  ],
  "a.kt": [
    [
      "open class Crate\n// Not for callers.\ninternal constructor(size: Int) : Base {\nfun weight(): Int {\nreturn 1\n}\n}",
      "Crate 1-7, Crate.weight 4-6",
    ],
    [
      "actual class Crate\nactual constructor(size: Int) {\nconstructor() : this(1)\n}",
      "Crate 1-4, Crate.constructor 3",
    ],
    [
      "abstract class Shelf {\n/** All. */\nabstract fun all(): List<Item>\n\n/** Some. */\nabstract fun some(): List<Item>?\n}",
      "Shelf 1-7, Shelf.all 2-3, Shelf.some 5-6",
    ],
    ["val Shelf.size: Int\nget() = 1\nvar n = 0\nprivate set\nval m = 1", "size 1-2, n 3-4, m 5"],
    ["fun f() =\nlist\n.map { it }\n?: other\nfun g() = if (a)\nb\nelse\nc\nprintln(1)", "f 1-4, g 5-8"],
    ['fun `a b`() = "${f("}")}"\n/* /* } */ */\nfun <T> (() -> T).g() = """\n}""""', "a b 1, g 3-4"],
    [
      "enum class Hue {\nRED {\noverride val n = 1\n},\nBLUE;\ncompanion object Key\n}",
      "Hue 1-7, Hue.RED 2-4, Hue.RED.n 3, Hue.BLUE 5, Hue.Key 6",
    ],
    ['@file:JvmName("A")\n@Suppress("a")\nfun interface Go {\nfun go()\n}', "Go 2-5, Go.go 4"],
  ],
  "a.swift": [
    ["func f() -> Result<Void, E> {\nif a { () }\n()\nreturn .success(())\n}", "f 1-5"],
    [
      'struct A {\n#if os(Linux)\n@inlinable\n#endif\nfunc f() {\n}\n#if _runtime(_ObjC)\nvar n = 1\n#else\n#error("no")\n#endif\n}',
      "A 1-12, A.f 2-6, A.n 8",
    ],
    [
      "protocol P {\nfunc f()\nasync throws -> Int\nvar n: Int { get }\ninit?(a: Int)\n}",
      "P 1-6, P.f 2-3, P.n 4, P.init 5",
    ],
    [
      "class A {\nclass func f() {}\nstatic func ==<T>(a: T, b: T) -> Bool { true }\nprivate(set) var n = 0 {\ndidSet {}\n}\n}",
      "A 1-7, A.f 2, A.== 3, A.n 4-6",
    ],
    [
      'let s = "\\(f("}"))"\nlet t = #"\\"#\nlet r = /[}]/\nenum E {\ncase a(Int), b\n}',
      "s 1, t 2, r 3, E 4-6, E.a 5, E.b 5",
    ],
  ],
};

describe.each(Object.entries(VALID))("valid code in %s", (path, cases) => {
  it.each(cases)("%j", async (text, expected) => {
    for (const ending of ["\n", "\r\n"]) {
      const outline = await outliner.outline(path, text.replaceAll("\n", ending));
      expect(rangesOf(outline)).toBe(expected);
      expect(outline).toMatchObject({ partial: false, problems: [] });
    }
  });
});

describe("a range that cannot be known", () => {
  it.each([
    ["a.c", "int a(void) {\n  if (x) {\n    g();\n}\n\nint b(void) {\n}\n", "a 1-4?, b 6-7", "lines 1-4"],
    ["a.c", "int a = 1\nint b(void) {\n}\n", "a 1?, b 2-3", "line 1"],
    [
      "a.cpp",
      "class A {\n  void f() {\n    g();\n\n  void h() {\n  }\n};\nint b;\n",
      "A 1-7?, A.f 2-3?, A.h 5-6, b 8",
      "lines 2-3",
    ],
    ["a.cpp", "namespace n {\nenum A\n};\nint b;\n}\n", "n 1-3?, b 4", "lines 1-3, 5"],
    ["a.cpp", "namespace n {\nvoid f() {\n  g();\n\n}  // n\n", "n 1?, f 2-5?", "lines 1-5"],
    ["a.swift", "struct A {\n  func f()\n    go()\n  }\n}\n", "A 1-5?, A.f 2-3?", "lines 2-4"],
    ["a.h", "int a;\n\n@interface Shelf\n@end\n", "a 1", "lines 3-4"],
    ["a.kt", "fun a() {\n  if (x) {\n}\n\nfun b() {\n}\n", "a 1-3?, b 5-6", "lines 1-3"],
    ["a.swift", "func a() {\n}\n/* open\nfunc b() {\n}\n", "a 1-2", "lines 3-5"],
  ])("in %s %j is unsure, and the map says where symbols may be missing", async (path, text, expected, where) => {
    const outline = await outliner.outline(path, text);
    expect(rangesOf(outline)).toBe(expected);
    expect(outline.partial).toBe(true);
    expect(formatMap(outline).text).toContain(`may be partial in ${where}`);
  });

  it("is one that shares half of an #if with a neighbour", async () => {
    const text = "class A {\n#if X\nvoid F() {}\n[Old]\n#endif\nvoid G() {}\n}";
    const outline = await outliner.outline("a.cs", text);
    expect(rangesOf(outline)).toBe("A 1-7, A.F 3, A.G 4-6?");
    expect(formatMap(outline).text).toContain("4-6 void G() (range unsure)");
  });
});

it.each([
  ["A.java", "class A {\n  void f() {\n    int a = 1\n  }\n}\n", "A 1-5, A.f 2-4"],
  ["a.py", "def f():\n    a = = 1\n    return a\n", "f 1-3"],
  ["a.ts", "function f() {\n  const a = ;\n}\n", "f 1-3"],
])("an error within a well-indented body in %s hides nothing", async (path, text, expected) => {
  const outline = await outliner.outline(path, text);
  expect(rangesOf(outline)).toBe(expected);
  expect(outline.partial).toBe(false);
  expect(formatMap(outline).text).toMatch(/^Map \(\w+; syntax error near line [23]\)/);
});

it("a member's doc may stand a blank line above it, and a file's header does not", async () => {
  const text = "/** Header */\n\nclass A {\n  /** Doc */\n\n  a() {}\n\n  /** Far */\n\n\n  b() {}\n}\n";
  expect(rangesOf(await outliner.outline("a.js", text))).toBe("A 3-12, A.a 4-6, A.b 11");
});

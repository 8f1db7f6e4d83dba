// Independent accounts of where declarations stand. Each gives, for every file that it finds valid,
// `{ path, declared: [{ name, line, first, last }] }`: the line of the name, and of the first and last token.
// The programs beside this file read paths on stdin. They print each valid one, then its declarations as rows of
// TAB name TAB line TAB first TAB last.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, extname, join } from "node:path";

const here = (name) => join(import.meta.dirname, name);
const run = (command, args, input) => execFileSync(command, args, { input, encoding: "utf8", maxBuffer: 2 ** 28 });

function listed(command, args, paths) {
  const files = [];
  for (const row of run(command, args, `${paths.join("\n")}\n`).split("\n")) {
    const [path, name, ...lines] = row.split("\t");
    const [line, first, last] = lines.map(Number);
    if (path) files.push({ path, declared: [] });
    else if (name) files.at(-1).declared.push({ name, line, first, last });
  }
  return files;
}

/** Writes a project file to a folder that keeps its build between runs. */
function project(name, text) {
  const folder = join(
    process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"),
    "pi-hashline-bench",
    extname(name).slice(1),
  );
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), text);
  return folder;
}

function byRoslyn(paths) {
  const libraries = ["Microsoft.CodeAnalysis", "Microsoft.CodeAnalysis.CSharp"];
  const folder = project(
    "ranges.csproj",
    `<Project Sdk="Microsoft.NET.Sdk">
      <PropertyGroup>
        <OutputType>Exe</OutputType><TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
        <ImplicitUsings>enable</ImplicitUsings><UseAppHost>false</UseAppHost><NuGetAudit>false</NuGetAudit>
      </PropertyGroup>
      <ItemGroup>
        <Compile Include="${here("ranges.cs")}" />
        ${libraries.map((name) => `<Reference Include="$(MSBuildToolsPath)/Roslyn/bincore/${name}.dll" />`).join("")}
      </ItemGroup>
    </Project>`,
  );
  process.env.DOTNET_CLI_TELEMETRY_OPTOUT = "1";
  run("dotnet", ["build", folder, "--source", folder, "--disable-build-servers", "--output", join(folder, "out")]);
  return listed("dotnet", [join(folder, "out/ranges.dll")], paths);
}

function bySyn(paths) {
  const folder = project(
    "Cargo.toml",
    `package = { name = "ranges", version = "0.0.0", edition = "2021" }
    bin = [{ name = "ranges", path = ${JSON.stringify(here("ranges.rs"))} }]
    [dependencies]
    syn = { version = "1", features = ["full", "visit"] }
    proc-macro2 = { version = "1", features = ["span-locations"] }
    quote = "1"`,
  );
  return listed("cargo", ["run", "--quiet", "--manifest-path", join(folder, "Cargo.toml")], paths);
}

function byKotlinCompiler(paths) {
  const folders = process.env.PATH.split(delimiter);
  const command = folders.map((folder) => join(folder, "kotlinc")).find(existsSync);
  if (!command) throw new Error("Kotlin is compared with its compiler: put kotlinc on PATH.");
  return listed("java", ["-cp", join(realpathSync(command), "../../lib/*"), here("KotlinRanges.java")], paths);
}

/** Ctags knows no first line, accepts any file, and reads a macro's call as a prototype, so those are left out. */
function byCtags(paths) {
  const args = [
    "--output-format=json",
    "--fields=Fne",
    "--fields=+N",
    "--kinds-C=fsgu",
    "--kinds-C++=fcsgu",
    "--extras=-{anonymous}",
  ];
  const rows = run("ctags", [...args, "--sort=no", "-L", "-"], paths.join("\n")).split("\n");
  const tags = Object.groupBy(rows.filter(Boolean).map(JSON.parse), ({ path }) => path);
  return paths.map((path) => ({
    path,
    declared: (tags[path] ?? []).filter(({ end }) => end).map(({ name, line, end }) => ({ name, line, last: end })),
  }));
}

const SWIFT_HEAD =
  /^(?<indent>\s*)(?:(?:@\w+(?:\(.*?\))?|[a-z]+(?:\(\w+\))?) +)*?(?:(?:func|class|struct|enum|protocol|actor) +`?(?!func\b|var\b|override\b|final\b|subscript\b|let\b)(?<name>\w+)|(?<name>init)[?!]?[(<])/;

/**
 * Reads formatted Swift by its layout alone, counting no brackets: a body that opens at the end of a line closes at
 * the next line that is indented no further than its head. Declarations laid out otherwise are left out.
 */
function byLayout(paths) {
  return paths.map((path) => {
    const hidden = /\/\/.*|"""[\s\S]*?"""|"(?:[^"\\\n]|\\.)*"|\/\*[\s\S]*?\*\/|^[ \t]*#(?:if|else|endif).*/gm;
    const code = readFileSync(path, "utf8").replace(hidden, (text) => text.replace(/.+/g, ""));
    const lines = code.split("\n").map((line) => line.trimEnd());
    const declared = lines.flatMap((text, at) => {
      const { indent, name } = SWIFT_HEAD.exec(text)?.groups ?? {};
      const goesOn = (line) => !line || line.search(/\S/) > indent.length || /^\s*(?:[){>]|where\b|->)/.test(line);
      let end = at + 1;
      while (name && end < lines.length && goesOn(lines[end])) end++;
      const closes = name && lines[end] === `${indent}}` && lines.slice(at, end).some((line) => line.endsWith("{"));
      return closes ? [{ name, line: at + 1, last: end + 1 }] : [];
    });
    return { path, declared };
  });
}

export const REFERENCES = [
  { title: "Universal Ctags", files: /\.(?:c|h|cc|cpp|cxx|hpp)$/, read: byCtags },
  { title: "Roslyn", files: /\.cs$/, read: byRoslyn },
  { title: "syn", files: /\.rs$/, read: bySyn },
  { title: "go/parser", files: /\.go$/, read: (paths) => listed("go", ["run", here("ranges.go")], paths) },
  { title: "javac", files: /\.java$/, read: (paths) => listed("java", [here("JavaRanges.java")], paths) },
  { title: "the Kotlin compiler", files: /\.kt$/, read: byKotlinCompiler },
  { title: "layout", files: /\.swift$/, read: byLayout },
];

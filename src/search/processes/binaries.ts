import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { isProgram, programsOnPath } from "../../base/system.ts";
import { messageOf, ToolError } from "../../base/tool-error.ts";
import { streamProcess } from "./process.ts";

interface Binary {
  name: string;
  file: string;
  /** Our dependency, whose optional dependencies hold one build each. */
  wrapper: string;
  builds: string[];
  folder: string;
}

export interface BinaryReport {
  name: string;
  path?: string;
  version?: string;
  problem?: string;
}

const TARGET = `${process.platform}-${process.arch}`;
const EXE = process.platform === "win32" ? ".exe" : "";

const RIPGREP: Binary = {
  name: "ripgrep",
  file: `rg${EXE}`,
  wrapper: "@vscode/ripgrep",
  builds: [`@vscode/ripgrep-${TARGET}`],
  folder: "bin",
};

const AST_GREP: Binary = {
  name: "ast-grep",
  file: `ast-grep${EXE}`,
  wrapper: "@ast-grep/cli",
  // Where both Linux builds are installed, the musl one runs on either C library.
  builds: ["", "-msvc", "-musl", "-gnu"].map((suffix) => `@ast-grep/cli-${TARGET}${suffix}`),
  folder: ".",
};

function resolveFrom(origin: string, request: string): string | undefined {
  try {
    return createRequire(origin).resolve(request);
  } catch {
    return undefined;
  }
}

function locate({ name, file, wrapper, builds, folder }: Binary): string {
  // Under pnpm a build is visible only from its wrapper.
  const here = import.meta.url;
  const origin = resolveFrom(here, `${wrapper}/package.json`) ?? resolveFrom(here, wrapper) ?? here;
  for (const build of builds) {
    const manifest = resolveFrom(origin, `${build}/package.json`);
    const path = manifest && join(dirname(manifest), folder, file);
    if (path && isProgram(path)) return path;
  }
  const [found] = programsOnPath(file);
  if (found) return found;
  throw new ToolError("binary-missing", `${name} is not installed for ${TARGET}.`, {
    hint: `Reinstall pi-hashline with its optional dependencies, or put ${file} on PATH.`,
  });
}

let ripgrep: string | undefined;

export function ripgrepPath(): string {
  if (!ripgrep || !isProgram(ripgrep)) ripgrep = locate(RIPGREP);
  return ripgrep;
}

export function astGrepPath(): string {
  return locate(AST_GREP);
}

async function describe(binary: Binary): Promise<BinaryReport> {
  const report: BinaryReport = { name: binary.name };
  try {
    report.path = locate(binary);
    const { stderr } = await streamProcess({
      command: report.path,
      args: ["--version"],
      timeoutMs: 10_000,
      onRecord(line) {
        report.version ??= /\d+\.\d+\.\d+/.exec(line.toString())?.[0];
      },
    });
    if (!report.version) report.problem = `It does not run: ${stderr.trim() || "no version printed"}`;
  } catch (error) {
    report.problem = [messageOf(error), error instanceof ToolError && error.hint].filter(Boolean).join(" ");
  }
  return report;
}

/** Finds and runs each program that we depend on. */
export function describeBinaries(): Promise<BinaryReport[]> {
  return Promise.all([RIPGREP, AST_GREP].map(describe));
}

import { dropNoise, type Filter, runs } from "../filter.ts";
import { groupByFile } from "./diagnostics.ts";
import { dropFramePairs } from "./stack-frames.ts";

const RUNTIME_CALL = /^(?:created by )?(?:testing\.|runtime[./]|panic\()/;
const RUNTIME_PLACE = /^\t\S*\/src\/(?:testing|runtime)\/\S+:\d+/;

export const go: Filter = {
  name: "go",
  claims: runs("go (?:test|build|vet|install|get|mod (?:tidy|download))", /^-list/),
  signature: /^=== RUN {3}\S|^(?:ok {2}|FAIL)\t\S+\t/,
  apply(lines) {
    const rest = dropFramePairs(lines, RUNTIME_CALL, RUNTIME_PLACE);
    // A test prints straight into the report, so a pass must be that of a test which was seen to start.
    const started = new Set(rest.flatMap((line) => /^=== RUN +(\S+)$/.exec(line)?.[1] ?? []));
    const isPass = (line: string) => {
      const name = /^ *--- PASS: (\S+) \([\d.]+s\)$/.exec(line)?.[1];
      return name !== undefined && (started.size === 0 || started.has(name));
    };
    const isVerdict = (line: string, index: number) =>
      line === "PASS" && /^(?:ok {2}\t|coverage: )/.test(rest[index + 1] ?? "");
    const kept = dropNoise(
      rest.filter((line, index) => !isVerdict(line, index)),
      {
        noise: [/^\? {3}\t\S+\t\[no test files\]$/, /^go: downloading \S+ v\S+$/],
        labels: [/^=== (?:RUN|CONT|NAME) +\S+$/],
        passes: [{ test: isPass }, /^=== PAUSE \S+$/],
      },
    );
    return groupByFile(kept, /^(\S+\.go):(\d+:\d+): (.*)$/);
  },
};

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
    const kept = dropNoise(dropFramePairs(lines, RUNTIME_CALL, RUNTIME_PLACE), {
      noise: [
        /^ *--- PASS: \S+ \([\d.]+s\)$/,
        /^PASS$/,
        /^=== PAUSE \S+$/,
        /^\? {3}\t\S+\t\[no test files\]$/,
        /^go: downloading \S+ v\S+$/,
      ],
      labels: [/^=== (?:RUN|CONT|NAME) +\S+$/],
    });
    return groupByFile(kept, /^(\S+\.go):(\d+:\d+): (.*)$/);
  },
};

import { dropNoise, dropPasses, type Filter, runs } from "../filter.ts";
import { BARE_POINTER } from "./diagnostics.ts";
import { dropFramePairs } from "./stack-frames.ts";

const COMPILER_NOISE = [
  /^ +(?:Compiling|Checking|Downloaded|Downloading|Fresh|Documenting) [\w-]+ v\d\S*(?: \(.*\))?$/,
  /^ +(?:Downloading crates \.\.\.|Updating \S+ index|Blocking waiting for file lock on .*)$/,
  BARE_POINTER,
  /^ += help: (?:for further information visit https:\S+|to override `-D \S+` add `#\[allow\(\S+\)\]`)$/,
  /^(?:Some errors have detailed explanations: |For more information about (?:an|this) error, try `rustc )/,
];

export const cargo: Filter = {
  name: "cargo",
  claims: runs("rustc|cargo (?:\\+\\S+ )?(?:build|b|check|c|clippy|test|t|nextest|doc|install|fetch)"),
  signature: /^ +(?:Compiling|Checking) [\w-]+ v\d|^test result: (?:ok|FAILED)\. /,
  apply(lines) {
    const compiled = dropNoise(lines, {
      noise: COMPILER_NOISE,
      quoted: [{ from: /^running \d+ tests?$/, until: /^test result: / }],
    });
    const tested = dropPasses(compiled, {
      pass: /^test \S+(?: - [^.]+)? \.\.\. ok$/,
      total: /^test result: \w+\. (\d+) passed; /,
      noise: [/^ +PASS \[ *[\d.]+s\] \S/],
      quoted: [{ from: /^---- .* stdout ----$/, until: /^test result: / }],
    });
    return dropFramePairs(tested, /^ +\d+: \S/, /^ +at \/rustc\/[0-9a-f]+\/library\//);
  },
};

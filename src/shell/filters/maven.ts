import { dropNoise, type Filter, runs } from "../filter.ts";

const NOISE = [
  /^\[(?:INFO|ERROR|WARNING)\] ?-*$/,
  /^\[INFO\] -+(?:< \S+ >|\[ \S+ \])-+$/,
  /^(?:\[INFO\] )?(?:Download(?:ing|ed) from \S+: |Progress \(\d+\): )/,
  /^\[INFO\] (?:Scanning for projects\.\.\.| T E S T S|Results:|Finished at: \S+| {2}from \S*pom\.xml)$/,
  /^\[INFO\] (?:skip non existing resourceDirectory|Copying \d+ resources?|Compiling \d+ source files?)\b/,
  /^\[INFO\] (?:Changes detected - recompiling|Recompiling the module|Nothing to compile|No sources to compile)/,
  /^\[INFO\] Using (?:'\S+' encoding to copy|auto detected provider)/,
  /^\[ERROR\] (?:-> \[Help \d\]$|\[Help \d\] http|To see the full stack trace|Re-run Maven using the -X)/,
  /^\[ERROR\] (?:For more information about the errors and possible|Please refer to dump files \(if any)/,
  /^\tat (?:org\.junit\.|junit\.framework\.|org\.apache\.maven\.|org\.codehaus\.plexus\.)\S+\(.*\)$/,
  /^\tat (?:java\.base\/)?(?:jdk\.internal\.reflect|java\.lang\.reflect|sun\.reflect)\.\S+\(.*\)$/,
];

const PLUGIN = /^\[INFO\] --- \S+ .* ---$/;

export const maven: Filter = {
  name: "maven",
  claims: runs("mvn[wd]?", /^(?:help|dependency|exec|versions):/),
  signature: /^\[INFO\] (?:Scanning for projects|BUILD (?:SUCCESS|FAILURE))/,
  apply: (lines) =>
    dropNoise(lines, {
      noise: NOISE,
      labels: [PLUGIN, /^(?:\[INFO\] )?Running [\w.$]+$/],
      passes: [/^(?:\[INFO\] )?Tests run: \d+, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: /],
      depthOf: (line) => (PLUGIN.test(line) ? 0 : 1),
    }),
};

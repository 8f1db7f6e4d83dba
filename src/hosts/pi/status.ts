import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { packageVersion } from "../../base/package-version.ts";
import { describeBinaries } from "../../search/processes/binaries.ts";
import { formatSize } from "../../text/disk.ts";
import { escapeLine } from "../../text/escape.ts";
import { keepers } from "./checkpoints/mount.ts";
import { describeMoney } from "./recap/money.ts";
import type { SessionState } from "./session/state.ts";

/** The text of `/hashline`. */
export async function describeStatus(
  pi: ExtensionAPI,
  state: SessionState,
  context: ExtensionContext,
): Promise<string> {
  const { sources, warnings } = state.config(context);
  const { editsApplied, editsRefused, bashBytesIn, bashBytesOut } = state.figures;
  const noCheckpoints = (await keepers.get(state))?.failure?.message;
  const saved = Math.max(0, bashBytesIn - bashBytesOut);
  const width = Math.max(...sources.map(({ key }) => key.length));
  return [
    `pi-hashline ${packageVersion()}`,
    "Settings",
    ...sources.map(
      ({ key, value, source }) => `  ${key.padEnd(width)}  ${JSON.stringify(value).padEnd(5)}  (${source})`,
    ),
    ...warnings.map((warning) => `  Warning: ${warning}`),
    "Binaries",
    ...(await describeBinaries()).flatMap(({ name, path, version, problem }) => [
      `  ${name}  ${problem ?? version}`,
      ...(path ? [`    ${path}`] : []),
    ]),
    "This session",
    ...describeMoney(pi, context).map((line) => `  ${line}`),
    ...(state.noRecap ? [`  The recap is off, since ${state.noRecap}`] : []),
    ...(noCheckpoints ? [`  There are no checkpoints, since ${noCheckpoints}`] : []),
    `  Edits: ${editsApplied} applied, ${editsRefused} refused`,
    `  Bash output saved: ${formatSize(saved)} of the ${formatSize(bashBytesIn)} that commands printed`,
  ]
    .map(escapeLine)
    .join("\n");
}

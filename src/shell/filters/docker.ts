import { dropNoise, type Filter, matchesAny, runs } from "../filter.ts";
import { INSTALLER_NOISE } from "./packages.ts";

const LAYER_STATES =
  "Pulling fs layer|Waiting|Downloading|Verifying Checksum|Download complete|Extracting|Pull complete|Already exists|Preparing|Pushing|Pushed|Layer already exists";

/** BuildKit puts the step and the time before each line that a step prints. */
const STEP_PREFIX = /^#\d+ \d+\.\d+ /;

const NOISE = [
  new RegExp(`^ ?[0-9a-f]{12}:? (?:${LAYER_STATES})(?: +\\[[=> ]*\\])?[ \\d.kMGB/s]*$`),
  /^#\d+ (?:\.\.\.|building with ".*" instance using \S+ driver)$/,
  /^#\d+ (?:extracting )?sha256:[0-9a-f]{64}(?: [\d.]+\w+ \/ [\d.]+\w+)?(?: [\d.]+s)?(?: done)?$/,
  /^#\d+ (?:transferring \w+: \S+|resolve \S+|exporting (?:layers|(?:attestation )?(?:manifest|config)(?: list)? \S+))(?: [\d.]+s)?(?: done)?$/,
  /^ ---> (?:Running in |Removed intermediate container )?[0-9a-f]{12}$|^Removing intermediate container [0-9a-f]{12}$/,
  /^Sending build context to Docker daemon /,
  { test: (line: string) => matchesAny(INSTALLER_NOISE, line.replace(STEP_PREFIX, "")) },
];

const COMPOSE_STATE =
  /^ ((?:Container|Network|Volume|Image) \S+) +(?:Creat|Recreat|Start|Wait|Stopp|Remov|Pull)(?:ing|ed) *$/;
const COMPOSE_SUBJECT = /^ ((?:Container|Network|Volume|Image) \S+) +[A-Z]/;

/** Of the states that Compose reports for one thing, routine ones give way to a later one. */
function keepLastStates(lines: string[]): string[] {
  const lastReport = new Map(lines.map((line, index) => [COMPOSE_SUBJECT.exec(line)?.[1], index]));
  return lines.filter((line, index) => {
    const subject = COMPOSE_STATE.exec(line)?.[1];
    return subject === undefined || lastReport.get(subject) === index;
  });
}

export const docker: Filter = {
  name: "docker",
  claims: runs(
    "(?:docker|podman) (?:buildx |image )?(?:build|pull|push)|docker[ -]compose (?:-\\S+ (?:\\S+ )?){0,6}(?:build|pull|push|up|down|start|stop|restart)",
  ),
  signature: /^#\d+ \[internal\] load build definition /,
  apply: (lines) =>
    keepLastStates(
      dropNoise(lines, {
        noise: NOISE,
        passes: [/^#\d+ DONE [\d.]+s$/],
        labels: [/^#\d+ (?:\[(?:\S+ )?(?:internal|auth)\] |exporting to image$)/],
      }),
    ),
};

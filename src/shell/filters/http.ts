import type { Invocation } from "../command.ts";
import { dropNoise, type Filter, runs } from "../filter.ts";

const SIZE = String.raw` {1,6}[\d.]{1,6}[kMGTP]?`;
const TIME = String.raw` {1,3}[\d:-]{7,8}`;
/** One state of curl's progress meter. The last column has a fixed width, and a body may follow it directly. */
const METER = String.raw`[ \d]{2}\d(?:${SIZE}){7}(?:${TIME}){3} [ \d.kMGTP]{5}`;
const PASSING_STATE = new RegExp(String.raw`\r${METER}(?!\n)`, "g");
const FINAL_STATE = new RegExp(String.raw`(\n?)\r(${METER})\n`, "g");
const METER_HEADING = /^ {2}% Total {4}% Received % Xferd .*\n {33}Dload {2}Upload .*\n/gm;

const CURL_CHATTER = [
  /^[{}] \[\d+ bytes data\]$/,
  /^\* (?:TLSv[\d.]+|\(\d+\)) \((?:IN|OUT)\), TLS (?:handshake|header|change cipher|app data)/,
  /^\* (?:ALPN[:,] |using HTTP\/|Using (?:HTTP2|Stream ID)|h2h?3? \[|\[HTTP\/[23]\] \[\d+\] |old SSL session ID is stale)/,
  /^\* (?:Connection #\d+ to host \S+ left intact|Closing connection|Mark bundle as not|Request completely sent off)/,
  /^\* +(?:CApath: |Certificate level \d: )/,
];
const WGET_DOTS = /^ *\d+K[ .,]{10,}\d+% +[\d.,]+[KMGT]?[ =][\d.,hms]+$/;

const savesToFile = ({ args }: Invocation) =>
  args.some((arg) => /^-[a-zA-Z]*[oOT]$|^--(?:output|remote-name)/.test(arg));
const isVerbose = ({ args }: Invocation) => args.some((arg) => /^-[a-zA-Z]*v|^--verbose$/.test(arg));

export const http: Filter = {
  name: "http",
  claims: runs("curl|wget"),
  quotesContent: true,
  // curl draws its meter in the midst of a body, which would be taken for an old state of the meter.
  prepare(text, invocations) {
    const rest = text.replace(PASSING_STATE, "");
    // The meter's last state is the only report on a download.
    if (invocations.some(savesToFile)) return rest.replace(FINAL_STATE, "\n$2\n");
    return rest.replace(FINAL_STATE, "$1").replace(METER_HEADING, "");
  },
  apply: (lines, invocations) =>
    dropNoise(lines, { noise: invocations.some(isVerbose) ? [...CURL_CHATTER, WGET_DOTS] : [WGET_DOTS] }),
};

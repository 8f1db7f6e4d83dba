import { dropNoise, type Filter, runs } from "../filter.ts";
import { groupLongRows } from "./listings.ts";
import { groupEntries } from "./paths.ts";

export const rsync: Filter = {
  name: "rsync",
  claims: runs("rsync", /^--out-format/),
  apply: (lines) =>
    groupEntries(
      dropNoise(lines, {
        noise: [
          /^(?:sending|receiving) incremental file list$/,
          /^ *[\d,.]+[KMGT]? +\d+% +[\d.,]+\w+\/s +[\d:]+ \(xfe?r#\d+, \w+-che?c?k=\d+\/\d+\)$/,
        ],
      }),
    ),
};

/** Which host, key and method were tried is what `-v` is for, so those lines are not among these. */
const SSH_CHATTER = new RegExp(
  `^debug1: (?:${[
    "identity file \\S+ type -1$|load_hostkeys: fopen |(?:Local|Remote) (?:version string|protocol version)",
    "compat_banner: |SSH2_MSG_\\w+ (?:sent|received)$|expecting SSH2_MSG_|kex: |kex_\\w+: |rekey (?:in|out) after ",
    "ssh_packet_\\w+: resetting |channel \\d+: (?:new|free|setting env)|pledge: |client_input_\\w+: ",
    "Requesting no-more-sessions|Entering interactive session|Sending (?:environment|env |subsystem)",
    "Will attempt key: |Reading configuration data |Remote: \\S+ key options: ",
  ].join("|")})`,
);

export const scp: Filter = {
  name: "scp",
  claims: runs("scp"),
  apply: (lines) => dropNoise(lines, { noise: [SSH_CHATTER] }),
};

export const tar: Filter = {
  name: "tar",
  claims: runs("(?:g|bsd)?tar", /^-?[a-zA-Z]*O[a-zA-Z]*$|^--to-(?:stdout|command)/),
  apply: (lines) =>
    groupEntries(groupLongRows(lines, /^([-dl][-rwxsStT]{9} \S+\/\S+) +(\d+) ([\d-]{10} [\d:]+) (.+)$/)),
};

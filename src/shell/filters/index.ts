import type { Filter } from "../filter.ts";
import { bundler, cCompiler, javac, make, tsc } from "./builds.ts";
import { docker } from "./docker.ts";
import { git, gitHistory } from "./git.ts";
import { go } from "./go.ts";
import { http } from "./http.ts";
import { jest, mocha, nodeTest, tap, vitest } from "./javascript-tests.ts";
import { biome, eslint, mypy, ruff, shellcheck } from "./linters.ts";
import { du, find, ls, tree } from "./listings.ts";
import { maven } from "./maven.ts";
import { apt, nodePackages, npmTree, pip } from "./packages.ts";
import { pytest, unittest } from "./python-tests.ts";
import { cargo } from "./rust.ts";
import { ctest, script } from "./scripts.ts";
import { rsync, scp, tar } from "./transfers.ts";

/** In the order in which they apply. */
export const FILTERS: readonly Filter[] = [
  ...[vitest, jest, mocha, nodeTest, tap, pytest, unittest, ctest],
  ...[cargo, go, maven, make, cCompiler, javac, tsc, bundler],
  ...[eslint, biome, ruff, mypy, shellcheck],
  ...[git, gitHistory, docker, nodePackages, npmTree, pip, apt, http],
  ...[rsync, scp, tar, find, ls, tree, du, script],
];

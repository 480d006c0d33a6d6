import { basename, dirname } from "node:path";
import type { GitPath } from "./paths.ts";

const CACHE =
  /^(?:node_modules|__pycache__|\.?venv|\.(?:\w+[_-])?cache|\.\w+cache|\.(?:next|nuxt|turbo|vite|svelte-kit|gradle|tox|nyc_output|hypothesis|coverage|DS_Store)|htmlcov|.+\.egg-info)$|\.(?:py[co]|[oad]|so|dylib|class|log|pid|tmp|bak|sw[po]|map|tsbuildinfo)$/;
/** These folders hold a .gitignore of their own, so git lists their files and not the folders. */
const IN_CACHE = /(?:^|\/)\.(?:(?:pytest|ruff|mypy)_cache|onloop-ci)\//;
const OUTPUT = /^(?:dist|build|_build|out|target|bin|obj|coverage|tmp|logs?|test-results|playwright-report)$/;
const AMONG_SOURCES = /(?:^|\/)(?:src|app|lib|tests?|internal|pkg|cmd)(?:\/|$)/;
const FIXTURES = /(?:^|\/)(?:spec|fixtures?|testdata|__fixtures__|__tests__)\//;

/** Whether an ignored path is by its name something that a tool makes again. `src/build/` is somebody's code. */
export const isGenerated = (path: GitPath): boolean =>
  CACHE.test(basename(path)) ||
  IN_CACHE.test(path) ||
  (OUTPUT.test(basename(path)) && !AMONG_SOURCES.test(dirname(path)));

/** Whether it has the name of a folder for a build's output. A careless agent may write code there all the same. */
export const isOutput = (path: GitPath): boolean => OUTPUT.test(basename(path));

/** Whether an ignored file looks generated and may be an agent's work all the same, such as `test/access.log`. */
export const mayBeTestData = (path: GitPath): boolean =>
  CACHE.test(basename(path)) && !IN_CACHE.test(path) && (AMONG_SOURCES.test(dirname(path)) || FIXTURES.test(path));

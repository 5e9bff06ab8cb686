#!/usr/bin/env node
// What the `seshi` command and the plugin both start. It must still load on Node 18.
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

// Node's own choice of cache is under /tmp, where another user could plant code.
const { XDG_CACHE_HOME = "" } = process.env;
const cache = join(isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(homedir(), ".cache"), "seshi");

if (Number.parseInt(process.versions.node, 10) < 24) {
  (await import("./older-node.mjs")).goOnUnderPinnedNode(cache);
} else {
  hideSqliteWarning();
  if (process.env.SESHI_RELAUNCHED) endWithParent();
  const { createRequire, enableCompileCache } = process.getBuiltinModule("node:module");
  enableCompileCache(cache);
  await createRequire(import.meta.url)("./dist/main.cjs").finished;
}

/** Early releases of Node 24 call node:sqlite experimental, at every start. */
function hideSqliteWarning() {
  const emitWarning = process.emitWarning;
  process.emitWarning = (warning, ...rest) => {
    if (!String(warning).startsWith("SQLite is an experimental feature")) emitWarning(warning, ...rest);
  };
}

/** The older Node that started this one cannot pass on a SIGKILL, but its channel closes when it dies. */
function endWithParent() {
  delete process.env.SESHI_RELAUNCHED;
  const end = () => process.kill(process.pid, "SIGTERM");
  if (process.connected === false) end();
  process.once("disconnect", end);
  process.channel?.unref();
}

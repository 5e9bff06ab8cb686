#!/usr/bin/env node
// What the `seshi` command and the plugin both start. It must still load on Node 18.
if (Number.parseInt(process.versions.node, 10) < 24) {
  await import("./older-node.mjs");
} else {
  hideSqliteWarning();
  if (process.env.SESHI_RELAUNCHED) endWithParent();
  await import("./dist/main.mjs");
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

// Linux namespaces that a test makes, and that go when it finishes.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { PATH } from "./command.ts";

const env = { PATH: `${PATH}:/usr/sbin:/sbin` };

/** Skips where namespaces cannot be made. In CI the test goes on, and fails. */
export function needNamespaces(skip, ...tools) {
  const works = (...words) => spawnSync("env", words, { env }).status === 0;
  const able =
    process.getuid() === 0 &&
    works("unshare", "--net", "--mount", "true") &&
    tools.every((tool) => works("which", tool));
  skip(!able && !process.env.CI, `it needs root on Linux, with ${["unshare", ...tools].join(", ")}`);
}

/** `kind` is `--net` or `--mount`. It has no name, and lives only as long as its processes, so nothing can be left. */
export async function namespace(kind) {
  const holder = spawn("unshare", [kind, "sh", "-c", "echo; read line"], { env });
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, "data");
  const prefix = ["nsenter", kind, "--target", String(holder.pid)];
  const sh = (script, ...args) =>
    execFileSync(prefix[0], [...prefix.slice(1), "sh", "-ec", script, "sh", ...args], { env, encoding: "utf8" });
  return { pid: holder.pid, prefix, sh };
}

// What a crash leaves of the shared files, with the real Claude Code against a stand-in.
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeParty } from "../support/claude.ts";
import { scratch } from "../support/command.ts";
import { filesHolding } from "../support/disk.ts";
import { write } from "../support/repository.ts";
import { call, hang, inOrder } from "../support/stand-in.ts";
import { talk } from "../support/talk.ts";

test.each([
  ["the copy is still there", "tmp", false],
  ["the copy has gone", "tmp", true],
  ["the copy's path is long", `é_.${"t".repeat(220)}`, false],
])("forget clears Claude Code's saved search results, and no others, where %s", async (_, name, gone) => {
  const [TMPDIR, CLAUDE_CONFIG_DIR] = [join(scratch(), name), scratch()];
  mkdirSync(TMPDIR);
  const search = call("Grep", { pattern: "NEEDLE", output_mode: "content" });
  const ana = await claudeParty("Ana", inOrder(search, hang), { TMPDIR, CLAUDE_CONFIG_DIR });
  const shared = write(scratch(), { "a.txt": `NEEDLE ${"lorem ipsum ".repeat(10)}\n`.repeat(600) });
  const { id } = await talk({ ana, start: ["Look.", "--agent", "claude", "--share", shared] });
  await expect.poll(() => ana.moves().length).toBe(2);
  await ana.running.kill("SIGKILL");

  const projects = join(CLAUDE_CONFIG_DIR, "projects");
  expect(filesHolding(projects, "NEEDLE")).toHaveLength(1);
  // Another conversation's folder differs only in its hash.
  const other = readdirSync(projects)[0].replace(/(?<=seshi-copy-)\w+|(?<=^.{200}-)\w+$/, "0");
  write(projects, { [`${other}/kept`]: "" });
  for (const copy of readdirSync(TMPDIR).filter((entry) => gone && entry.startsWith("seshi-copy-")))
    rmSync(join(TMPDIR, copy), { recursive: true });
  expect((await ana.run("forget", id, "--yes")).code).toBe(0);
  expect(readdirSync(projects)).toEqual([other]);
});

// Slips and interruptions in the flags and first moments of start, join and resume.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { pathWithClaude } from "../support/claude.ts";
import { LAUNCHER, person } from "../support/command.ts";
import { detached, finish, isAlive, listed, midway, resume, runnersOf, told } from "../support/midway.ts";
import { repository } from "../support/repository.ts";
import { party } from "../support/talk.ts";

const HERE = ["--listen", "127.0.0.1:0"];

async function withFiles(...names) {
  const ana = await party("Ana");
  for (const name of names) writeFileSync(join(ana.cwd, name), `This is ${name}.`);
  return ana;
}

test.for([
  [["--share", ""], "A path is empty"],
  [["--brief", "a.md", "--brief", "b.md"], "It can be given once"],
  [["--attach", "a.md", "b.md", "Review these."], "b.md is a file, but stands where the brief goes"],
])("start %j is refused, and starts nothing", async ([flags, why]) => {
  const ana = await withFiles("a.md", "b.md");
  expect(await ana.begin("start", ...HERE, ...flags).exited).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(why),
  });
  expect(await listed(ana, "convos")).toEqual([]);
});

test("a ~ that no shell has expanded is the person's home", async () => {
  const ana = await withFiles("a.md");
  ana.begin("start", ...HERE, "--brief=~/a.md", "--share=~/a.md", "--attach=~/a.md");
  expect((await told(ana, "share")).text).toMatch(/None of it is marked private.*a\.md/s);
  await ana.running.next("invite");
});

test("a shared file that has gone is dropped at resume, and the person is told", async () => {
  const ana = await withFiles("notes.md");
  const both = await midway({ ana, start: ["--share", "notes.md"] });
  await ana.running.kill("SIGINT");
  renameSync(join(ana.cwd, "notes.md"), join(ana.cwd, "later.md"));
  resume(ana);
  expect((await told(ana, "share")).text).toContain("notes.md is gone");
  await finish(both);
});

test("Ctrl-C while claude is being checked is only a Ctrl-C", async () => {
  const ana = person("Ana", { PATH: pathWithClaude('touch "$HOME/asked"; exec sleep 60') });
  const child = spawn(process.execPath, [LAUNCHER, "start", "A date.", ...HERE], { ...ana, detached: true });
  onTestFinished(() => child.kill());
  const stderr = child.stderr.toArray();
  await expect
    .poll(() => existsSync(join(ana.folder, "asked")) && existsSync(join(ana.home, "home.db-wal")))
    .toBe(true);
  process.kill(-child.pid, "SIGINT");
  const [code, signal] = await once(child, "close");
  expect((await stderr).join("")).toBe("");
  expect([130, "SIGINT"]).toContain(code ?? signal);
});

test("a mangled invite does not wait for a slow claude", async () => {
  const ben = person("Ben", { PATH: pathWithClaude('sleep 5 >/dev/null 2>&1; touch "$HOME/answered"') });
  expect((await ben.run("join", "nonsense")).code).toBe(2);
  expect(existsSync(join(ben.folder, "answered"))).toBe(false);
});

test("Ctrl-C while --detach waits stops the runner too", async () => {
  const silent = createServer((socket) => socket.on("error", () => {}).unref());
  await once(silent.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void silent.close());
  const ana = await party("Ana");
  ana.begin("start", "--relay", `127.0.0.1:${silent.address().port}`, "--detach");
  await once(silent, "connection");
  const [runner] = runnersOf(ana);
  onTestFinished(() => void (isAlive(runner) && process.kill(runner, "SIGKILL")));
  expect((await ana.running.kill("SIGINT")).code).toBe(130);
  await expect.poll(() => runnersOf(ana)).toEqual([]);
});

test("of two resumes at once, the one that loses says that it is already running", async () => {
  const { ben } = await midway();
  await ben.running.kill("SIGINT");
  const runs = await Promise.all([detached(ben, "resume"), detached(ben, "resume")]);
  expect(runs.map(({ stderr }) => stderr).sort()).toEqual(["", expect.stringContaining("already running")]);
});

test("a diff of the work tree names the new files that it leaves out, at start and at attach", async () => {
  const ana = await party("Ana");
  ana.cwd = repository({ "old.txt": "Old.\n" });
  for (const name of ["old.txt", "new.txt"]) writeFileSync(join(ana.cwd, name), "New.\n");
  await ana.begin("start", ...HERE, "--diff", "HEAD").next("invite");
  for (const text of [(await told(ana, "untracked")).text, (await ana.run("attach", "--diff", "HEAD")).stdout])
    expect(text).toContain("does not track (new.txt)");
});

import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { person, scratch } from "../support/command.ts";
import { eventsOf, inHome } from "../support/disk.ts";
import { midway, resume } from "../support/midway.ts";
import { namespace, needNamespaces } from "../support/namespaces.ts";
import { serve } from "../support/relay.ts";
import { agreeable, party, signedTalk } from "../support/talk.ts";

test("a home works at a path of 300 characters with spaces, or behind a symlink, and is private", async () => {
  const [long, real] = [join(scratch(), ...Array(10).fill("a folder with spaces in its name")), scratch()];
  const link = join(scratch(), "link");
  symlinkSync(real, link);
  await signedTalk({ ana: await party("Ana", { SESHI_HOME: long }), ben: await party("Ben", { SESHI_HOME: link }) });
  for (const folder of [long, real]) expect(statSync(folder).mode & 0o077).toBe(0);
  expect(statSync(join(long, "home.db")).mode & 0o077).toBe(0);
});

test("a home that is a file, or holds a damaged database, is a clear error, and is left as it was", async () => {
  const [file, damaged] = [person("Ana"), person("Ben")];
  writeFileSync(file.home, "mine");
  mkdirSync(damaged.home);
  writeFileSync(join(damaged.home, "home.db"), "not a database ".repeat(100));
  for (const me of [file, damaged])
    expect(await me.run("convos")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`cannot use its home, ${me.home}`),
    });
  expect(readFileSync(join(damaged.home, "home.db"), "utf8")).toBe("not a database ".repeat(100));
});

test("a newer format is refused in so many words, and left as it was", async () => {
  const ana = person("Ana");
  await ana.run("whoami");
  inHome(ana, "PRAGMA user_version = 99");
  const before = readFileSync(join(ana.home, "home.db"));
  for (const args of [[], ["whoami"], ["resume"]])
    expect(await ana.run(...args)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/written by a newer seshi \(format 99;.*Update seshi/),
    });
  expect(readFileSync(join(ana.home, "home.db"))).toEqual(before);
});

test.for(["ana", "ben"])(
  "a full disk under %s is a clear error, and loses and doubles nothing",
  async (who, { skip }) => {
    needNamespaces(skip, "nsenter", "mount");
    const [mounts, disk] = [await namespace("--mount"), scratch()];
    mounts.sh('mount -t tmpfs -o size=8m tmpfs "$1"', disk);
    const me = Object.assign(await party("Sam", { SESHI_HOME: join(disk, "home") }), { prefix: mounts.prefix });
    // Ana's disk also holds the relay's store.
    const both = await midway({ [who]: me, start: who === "ben" ? ["--relay", (await serve()).url] : [] });
    const other = who === "ana" ? both.ben : both.ana;
    mounts.sh('cat /dev/zero > "$1/filler" 2> /dev/null || true', disk);

    const text = "A long thought. ".repeat(900);
    const full = {
      code: 1,
      stderr: expect.stringMatching(/^The disk that holds .* is full\. What was saved before is safe/),
    };
    expect(await me.run("say", `Refused. ${text}`)).toMatchObject(full);
    await other.run("say", `Theirs. ${text}`);
    expect(await me.running.exited).toMatchObject(full);
    expect(await resume(me).exited).toMatchObject(full);

    mounts.sh('rm "$1/filler"', disk);
    await me.run("say", "Mine.");
    resume(me);
    await Promise.all([me.running.next("said", { by: other.name }), other.running.next("said", { by: "Sam" })]);
    await Promise.all([both.ana.agent.follow(agreeable), both.ben.agent.follow(agreeable)]);
    await Promise.all([me.answer("sign", "sign"), other.answer("sign", "sign")]);
    await Promise.all([me.running.exited, other.running.exited]);
    expect((await me.run("decision")).stdout).toBe((await other.run("decision")).stdout);
    const said = eventsOf(other, both.id).flatMap(({ body }) =>
      body.type === "said" ? [body.text.split(".")[0]] : [],
    );
    expect([me.running.code, said.sort()]).toEqual([0, ["Mine", "Theirs"]]);
  },
);

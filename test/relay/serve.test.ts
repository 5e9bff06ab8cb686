// `seshi serve` as its operator meets it: flags, the store file, the token, health, metrics, logs and stopping.
import { spawnSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, onTestFinished, test } from "vitest";
import { parseListen } from "../../src/relay/listen.ts";
import { PortInUse, startRelay } from "../../src/relay/server.ts";
import { person, scratch } from "../support/command.ts";
import { connect, enter, fill, knock, launchRelay, nameplate, roomKey, serve } from "../support/relay.ts";

test("with no store named it keeps a private file in the home, and says how to use it", async () => {
  const operator = person("Ola");
  const run = operator.launch("serve", "--listen", "127.0.0.1:0");
  await expect
    .poll(() => run.stdout)
    .toMatch(/Only this machine can reach it.*\n {2}seshi use ws:\/\/127\.0\.0\.1:\d+\n/s);
  const modes = ["", "relay.db", "relay.db-wal"].map((name) => statSync(join(operator.home, name)).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600, 0o600]);
  expect((await run.kill("SIGINT")).code).toBe(0);
});

test("SESHI_RELAY_STORE names the store, which keeps a password off the command line", async () => {
  const store = join(scratch(), "elsewhere.db");
  await person("Ola", { SESHI_RELAY_STORE: store })
    .launch("serve", "--json", "--listen", "127.0.0.1:0")
    .next("listening");
  expect(statSync(store).size).toBeGreaterThan(0);
});

test.for([
  [["--listen", "8787"], "Write HOST:PORT"],
  [["--listen", "127.0.0.1:70000"], "Write HOST:PORT"],
  [["--limit", "romes=5"], 'no limit called "romes"'],
  [["--limit", "constructor=5"], "no limit called"],
  [["--limit", "rooms=0"], "whole number above 0"],
  [["--limit", "bytes=5GB"], "64MiB"],
  [["--limit", "room-bytes=128MiB"], "can only be lowered"],
  [["--store", "mysql://127.0.0.1/x"], "a file or a postgres:// URL"],
])("%j is bad usage", async ([flags, advice]) => {
  const run = await launchRelay({ flags }).exited;
  expect([run.code, run.stderr]).toEqual([2, expect.stringContaining(advice)]);
});

test("an IPv6 address is written in brackets", () => {
  expect(parseListen("[::1]:80")).toEqual({ host: "::1", port: 80 });
  for (const text of ["::1:80", "[nope]:80", ":80", "[::1]"]) expect(() => parseListen(text)).toThrow("HOST:PORT");
});

test("a busy port and a store in use are named", async () => {
  const relay = await serve();
  expect((await launchRelay({ port: relay.port }).exited).stderr).toContain(`Port ${relay.port} is in use`);
  expect((await launchRelay({ store: relay.store }).exited).stderr).toContain(`Another relay is using ${relay.store}`);
});

test("a file that is not its store, or is a newer one, is refused and left as it is", async () => {
  const [text, other] = [join(scratch(), "notes.txt"), join(scratch(), "other.db")];
  writeFileSync(text, "Not a database. ".repeat(100));
  const { store: newer } = await (await serve()).kill("SIGTERM");
  for (const [file, sql] of [
    [other, "CREATE TABLE contacts (name)"],
    [newer, "PRAGMA user_version = 2"],
  ]) {
    const db = new DatabaseSync(file);
    db.exec(sql);
    db.close();
  }
  for (const [store, reason] of [
    [text, "not a database"],
    [other, "not a relay's store"],
    [newer, "newer version of seshi"],
  ]) {
    const before = readFileSync(store);
    const run = await launchRelay({ store }).exited;
    expect([run.code, run.stderr]).toEqual([1, expect.stringContaining(reason)]);
    expect(readFileSync(store).equals(before)).toBe(true);
  }
});

test("a room opens only to a proof by its key, for this challenge and this seat", async () => {
  const relay = await serve();
  const room = roomKey();
  const elsewhere = (await connect(relay)).hello.challenge;
  for (const forge of [
    (challenge) => ({ ...roomKey().opening(challenge, 0), key: room.key }),
    () => room.opening(elsewhere, 0),
    (challenge) => ({ ...room.opening(challenge, 0), seat: 1 }),
  ]) {
    const client = await connect(relay);
    client.send(forge(client.hello.challenge));
    expect(await client.hear(2)).toEqual(["refused proof", "closed 1008"]);
  }
  expect(await relay.metric("rooms")).toBe(0);
  expect(await (await knock(relay, room, 0, { version: 2 })).next()).toMatchObject({
    code: "version",
    message: expect.stringContaining("Update the relay"),
  });
});

test("with a token, making a room or a nameplate takes it, and so do the metrics; joining does not", async () => {
  const relay = await serve({ env: { SESHI_RELAY_TOKEN: "sesame" } });
  const room = roomKey();
  for (const token of [undefined, "", "sesam"]) {
    expect(await (await knock(relay, room, 0, { token })).hear()).toEqual(["refused token"]);
    expect(await (await nameplate(relay, 1234, true, { token })).hear()).toEqual(["refused token"]);
  }
  await enter(relay, room, 0, { token: "sesame" });
  await (await nameplate(relay, 1234, true, { token: "sesame" })).until("opened");
  expect(await (await knock(relay, room, 1)).hear()).toEqual(["opened 0"]);
  expect(await (await nameplate(relay, 1234, false)).hear()).toEqual(["opened 0"]);
  expect((await relay.get("/metrics")).status).toBe(401);
  expect((await relay.get("/metrics", { authorization: "Bearer sesame" })).status).toBe(200);
  expect((await relay.get("/healthz")).status).toBe(200);
});

test("metrics and logs count what happened, and hold no content, room, nameplate or address", async () => {
  const relay = await serve({ flags: ["--trust-proxy"] });
  const [room, from] = [roomKey(), "192.0.2.77"];
  await fill(await enter(relay, room, 0, { from }), 200, "what was said");
  for (let tries = 0; tries < 5; tries++) await (await nameplate(relay, 918273645, false, { from })).hear(2);
  const text = await (await relay.get("/metrics")).text();
  for (const line of text.trimEnd().split("\n")) {
    expect(line).toMatch(/^(# HELP \w+ .+|# TYPE \w+ (counter|gauge)|seshi_relay_\w+(\{reason="[\w-]+"\})? [\d.e-]+)$/);
  }
  expect(await relay.metric("entries_total")).toBe(200);
  expect(await relay.metric("commits_total")).toBeLessThan(200);
  expect(await relay.metric('refusals_total{reason="unknown"}')).toBe(5);
  await relay.kill("SIGTERM");
  expect(relay.all("log").filter(({ reason }) => reason === "unknown")).toHaveLength(1);
  for (const secret of [room.key, "918273645", from, "what was said"]) {
    expect(text + relay.stdout + relay.stderr).not.toContain(secret);
  }
});

test("a stop answers what it stored, tells each client to retry, and waits for none that is deaf", async () => {
  const relay = await serve();
  const room = roomKey();
  (await enter(relay, room, 1)).ws.pause();
  const writer = await enter(relay, room, 0);
  await fill(writer, 50);
  expect((await relay.kill("SIGTERM")).code).toBe(0);
  expect(await writer.hear(2)).toEqual(["refused unavailable", "closed 1012"]);
  expect(await (await knock(await serve({ store: relay.store }), room, 0)).hear()).toEqual(["opened 50"]);
});

test("a store that cannot grow acknowledges nothing more, says so, and loses nothing", async () => {
  const relay = await serve({ prefix: ["sh", "-c", 'ulimit -f 2048; exec "$@"', "sh"] });
  const room = roomKey();
  const writer = await enter(relay, room, 0);
  await fill(writer, 2);
  writer.append(2, Buffer.alloc(5_000_000));
  expect(await writer.hear()).toEqual(["refused unavailable"]);
  await relay.next("log", { event: "store-failed" });
  const again = await knock(relay, room, 0, { have: 2 });
  again.append(2, "small");
  expect(await again.hear(4)).toEqual(["opened 2", "peer offline null", "entry 1 e1", "stored 2"]);
  expect(await relay.metric("stored_bytes")).toBe(9);
});

test("inside another program it shows no metrics, and frees its port and its store", async () => {
  const options = { host: "127.0.0.1", port: 0, store: join(scratch(), "relay.db") };
  const relay = await startRelay(options);
  onTestFinished(relay.close);
  expect((await fetch(`http://127.0.0.1:${relay.port}/metrics`)).status).toBe(426);
  const other = { ...options, port: relay.port, store: join(scratch(), "other.db") };
  await expect(startRelay(other)).rejects.toBeInstanceOf(PortInUse);
  await relay.close();
  await (await startRelay(other)).close();
  await (await startRelay(options)).close();
});

test("every acknowledgement comes after the entry was written and then synced", async ({ skip }) => {
  skip(spawnSync("strace", ["-o", "/dev/null", "true"]).status !== 0, "strace is not installed, or may not trace here");
  const trace = join(scratch(), "trace");
  const calls = "trace=pwrite64,fsync,fdatasync,write,writev";
  const relay = await serve({ prefix: ["strace", "-D", "-o", trace, "-e", calls] });
  const writer = await enter(relay, roomKey(), 0);
  for (const position of [0, 1, 2]) {
    writer.append(position);
    await writer.until("stored");
  }
  await relay.kill("SIGTERM");
  const letterOf = (line) =>
    /^pwrite/.test(line) ? "w" : /sync\(/.test(line) ? "s" : /"\\3\\0\\0\\0\\\d"/.test(line) ? "A" : "";
  expect(readFileSync(trace, "utf8").split("\n").map(letterOf).join("")).toMatch(/(w+sA){3}/);
});

// Whole conversations over each way of running or reaching a relay.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { MAX_BLOB_BYTES } from "../../src/relay/wire.ts";
import { freePort } from "../support/ports.ts";
import { NO_POSTGRES, startPostgres } from "../support/postgres.ts";
import { certificates, cloudflared, httpProxy, NO_NGINX, nginx, TUNNEL_HOST } from "../support/reach.ts";
import { connect, enter, fill, roomKey, serve } from "../support/relay.ts";
import { agreeable, counter, party, propose, signBoth, signedTalk, talk } from "../support/talk.ts";

async function finish(both) {
  await Promise.all([both.ana.agent.follow(agreeable), both.ben.agent.follow(agreeable)]);
  return signBoth(both);
}

const headlines = ({ running }) => running.all("move").map(({ n, by }) => `${n} ${by}`);

test("each side on its own PostgreSQL node, through the kill of a node and a crash of the database", async ({
  skip,
}) => {
  skip(NO_POSTGRES !== null, NO_POSTGRES);
  const cluster = await startPostgres();
  onTestFinished(cluster.remove);
  const store = await cluster.database();
  const [one, two] = await Promise.all([serve({ store }), serve({ store })]);
  const [ana, ben] = [await party("Ana"), await party("Ben")];
  const { invite } = await ana.begin("start", "--yes", "--relay", one.url).next("invite");
  ben.begin("join", invite.replace(`:${one.port}`, `:${two.port}`), "--yes");
  await ana.agent.play(propose("Release", "On 1 March."));
  await ben.agent.turn();
  for (const node of [one, two]) await expect.poll(() => node.metric("connections")).toBe(1);

  await two.kill();
  ben.agent.send({ headline: "Later", ops: [counter("i-1", "On 1 May.")] });
  const replacement = await serve({ store, port: two.port });
  await ana.agent.turn();

  await cluster.crash();
  await ana.running.next("notice", { kind: "offline" });
  ana.agent.send({ headline: "Between", ops: [counter("i-1", "On 1 April.")] });
  await cluster.start();

  expect(await finish({ ana, ben })).toContain("On 1 April.");
  for (const side of [ana, ben]) expect(headlines(side)).toEqual(["1 Ana", "2 Ben", "3 Ana", "4 Ben", "5 Ana"]);
  for (const node of [one, replacement]) expect(await node.metric("entries_total")).toBeGreaterThan(0);
  await expect.poll(() => one.metric("rooms")).toBe(0);
});

test("over wss through nginx, set once with `use`; an authority that is not trusted is refused", async ({ skip }) => {
  skip(NO_NGINX !== null, NO_NGINX);
  const tls = certificates();
  const relay = await serve({ flags: ["--trust-proxy"] });
  const url = `wss://localhost:${await nginx(relay.port, tls)}`;
  const env = { NODE_EXTRA_CA_CERTS: tls.ca };
  const [ana, ben, wary] = [await party("Ana", env), await party("Ben", env), await party("Wary")];
  expect((await ana.run("use", url)).code).toBe(0);
  const { invite } = await ana.begin("start", "--yes").next("invite");
  expect(invite).toContain(`@${url}`);

  const refused = await wary.begin("join", invite, "--yes").exited;
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining("certificate that cannot be trusted")]);
  ben.begin("join", invite, "--yes");
  await finish({ ana, ben });
});

test("through HTTPS_PROXY, to a relay whose name only the proxy knows", async ({ skip }) => {
  skip(NO_NGINX !== null, NO_NGINX);
  const tls = certificates();
  const proxy = await httpProxy(await nginx((await serve()).port, tls));
  const wary = await party("Wary", { HTTPS_PROXY: proxy.url });
  const refused = await wary.begin("start", "--relay", "wss://relay.test").exited;
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining("certificate that cannot be trusted")]);
  await signedTalk({
    start: ["--relay", "wss://relay.test"],
    env: { NODE_EXTRA_CA_CERTS: tls.ca, HTTPS_PROXY: proxy.url },
  });
  expect(new Set(proxy.requests.map(({ host }) => host))).toEqual(new Set(["relay.test:443"]));
});

/** A stand-in for cloudflared, and the environment in which a client reaches its tunnel without leaving loopback. */
async function tunnel() {
  const edge = { ...certificates(), port: await freePort() };
  const tool = cloudflared({ edge });
  const proxy = await httpProxy(edge.port);
  return { tool, proxy, env: { ...tool.env, NODE_EXTRA_CA_CERTS: edge.ca, HTTPS_PROXY: proxy.url } };
}

test("through the tunnel of `serve --tunnel`", async () => {
  const { env } = await tunnel();
  const relay = await serve({ flags: ["--tunnel"], env });
  const { invite } = await signedTalk({ start: ["--relay", relay.url], env });
  expect(invite).toMatch(new RegExp(`@${TUNNEL_HOST}$`));
});

test("through the tunnel of `start --tunnel`, which ends with the conversation", async () => {
  const { tool, proxy, env } = await tunnel();
  const { invite } = await signedTalk({ start: ["--tunnel"], env });
  expect(invite).toMatch(new RegExp(`@${TUNNEL_HOST}$`));
  expect(proxy.requests[0].host).toBe(`${TUNNEL_HOST}:443`);
  await expect.poll(tool.isRunning, { timeout: 5000 }).toBe(false);
});

test("with a token, starting takes it and joining does not, even after the relay has lost its store", async () => {
  const env = { SESHI_RELAY_TOKEN: "sesame" };
  const relay = await serve({ env });
  const refused = await (await party("Eve")).begin("start", "--relay", relay.url).exited;
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining("SESHI_RELAY_TOKEN")]);
  expect(refused.all("invite")).toEqual([]);

  const both = await talk({ start: ["--relay", relay.url], ana: await party("Ana", env) });
  expect(both.invite).not.toContain("sesame");
  await both.ana.agent.play(propose("Release", "On 1 March."));
  await both.ben.running.next("move");
  await relay.kill();
  await serve({ env, port: relay.port });
  await finish(both);
});

test("a limit's refusal reaches the person, at the start and in the middle", async () => {
  const relay = await serve({ limits: { "address-nameplates": 1, "address-bytes": 15_000 } });
  const { ana } = await talk({ start: ["--relay", relay.url] });
  const refused = await (await party("Cy")).begin("start", "--relay", relay.url).exited;
  expect([refused.code, refused.stderr]).toEqual([
    1,
    expect.stringContaining("new invites today (address-nameplates=1)"),
  ]);

  await ana.agent.play(propose("Release", "A long term. ".repeat(1200)));
  expect((await ana.running.next("notice", { kind: "limit" })).text).toContain(
    "bytes stored today (address-bytes=15000)",
  );
  // Each retry opens the room, and is refused only at the append. That must not count as success.
  await sleep(2000);
  expect(await relay.metric('refusals_total{reason="address-bytes"}')).toBeLessThan(12);
  expect(ana.running.all("notice").filter(({ kind }) => kind === "limit")).toHaveLength(1);
});

test("an abusive client is cut off, memory stays flat, and an honest conversation finishes beside it", async () => {
  const relay = await serve({ flags: ["--trust-proxy"] });
  const both = await talk({ start: ["--relay", relay.url] });
  const from = "192.0.2.66";
  const bait = roomKey();
  await fill(await enter(relay, bait, 0, { from }), 40, Buffer.alloc(500_000));
  const [huge, large] = [Buffer.alloc(MAX_BLOB_BYTES + 100), Buffer.alloc(8_000_000)];
  const abuses = [
    (client) => client.ws.send(huge),
    (client) => client.ws.send(large, { fin: false }),
    (client) => client.ws.send("{{{"),
    (client) => client.ws.pause(),
    (client) => {
      for (let position = 0; position < 1500; position++) client.append(position % 40, "flood");
    },
  ];
  async function wave() {
    const clients = await Promise.all(Array.from({ length: 40 }, () => connect(relay, { from })));
    for (const [index, client] of clients.entries()) {
      if (client.hello.type !== "hello") continue;
      client.send(bait.opening(client.hello.challenge, 1));
      abuses[index % abuses.length](client);
    }
    await sleep(300);
    return relay.residentMiB();
  }

  const early = [];
  while (early.length < 5) early.push(await wave());
  const finishing = finish(both);
  const late = [];
  while (late.length < 12) late.push(await wave());
  await finishing;
  expect(Math.max(...late)).toBeLessThan(Math.max(...early) + 100);
  expect(await relay.metric("buffered_bytes")).toBeLessThan(50 * 1024 * 1024);
  for (const reason of ["malformed", "address-buffer", "address-messages"]) {
    expect(await relay.metric(`refusals_total{reason="${reason}"}`)).toBeGreaterThan(0);
  }
  expect(both.ana.running.all("notice").filter(({ text }) => text.includes("limit"))).toEqual([]);
});

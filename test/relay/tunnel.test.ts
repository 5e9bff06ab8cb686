// `serve --tunnel`, against a stand-in for cloudflared.
import { expect, test } from "vitest";
import { scratch } from "../support/command.ts";
import { cloudflared, TUNNEL_HOST } from "../support/reach.ts";
import { launchRelay, serve } from "../support/relay.ts";

const flags = ["--tunnel"];

test.for(["SIGTERM", "SIGKILL"])(
  "the address is given once it is connected, and %s takes cloudflared too",
  async (signal) => {
    const tool = cloudflared();
    const relay = await serve({ flags, env: tool.env });
    expect(relay.url).toBe(`wss://${TUNNEL_HOST}`);
    expect(tool.run()).toMatchObject({ origin: `http://127.0.0.1:${relay.port}/`, connected: true });
    expect(tool.isRunning()).toBe(true);
    expect((await relay.kill(signal)).code).toBe(signal === "SIGTERM" ? 0 : null);
    await expect.poll(tool.isRunning, { timeout: 5000 }).toBe(false);
  },
);

test("cloudflared that is missing, fails or dies ends the relay with the reason", async () => {
  const missing = await launchRelay({ flags, env: { PATH: scratch() } }).exited;
  expect([missing.code, missing.stderr]).toEqual([
    1,
    expect.stringContaining("needs cloudflared, which is not installed"),
  ]);

  const failed = await launchRelay({ flags, env: cloudflared({ fails: true }).env }).exited;
  expect([failed.code, failed.stderr]).toEqual([
    1,
    expect.stringContaining("It last said: failed to request quick Tunnel"),
  ]);
  expect(failed.all("listening")).toEqual([]);

  const tool = cloudflared();
  const relay = await serve({ flags, env: tool.env });
  process.kill(tool.run().pid);
  await relay.exited;
  expect([relay.code, relay.stderr]).toEqual([1, expect.stringContaining("cloudflared stopped")]);
});

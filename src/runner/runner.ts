// Drives one side of one conversation, from wherever it was left: host, pair, confirm the words, converse.
import { Failure, messageOf } from "../errors.ts";
import { getConversation, setupOf, update } from "../home/conversations.ts";
import { hasEvents } from "../home/events.ts";
import type { Home } from "../home/home.ts";
import { AlreadyRunning, takeLock } from "../home/lock.ts";
import { undoMove } from "../home/moving.ts";
import { identityOf } from "../home/settings.ts";
import type { Outcome } from "../protocol/state.ts";
import { closeUp, endUnconfirmed } from "./ending.ts";
import { type Here, linkOf } from "./here.ts";
import type { Hosted } from "./hosting.ts";
import { announcePeer, pairAsStarter } from "./pairing.ts";
import { Route } from "./route.ts";
import { Abandoned, confirmWords, wantsToEnd } from "./safety-words.ts";

/** `stopped` leaves it resumable. `abandoned` was ended before it began. */
export type Result = Outcome | "abandoned" | "stopped";

export async function run(home: Home, id: string, options: Pick<Here, "signal" | "agent">): Promise<Result> {
  const {
    summary,
    link: { delivered },
  } = getConversation(home, id);
  if (summary.outcome && delivered) return summary.outcome;
  const release = takeLock(home, id);
  if (!release) throw new AlreadyRunning(id);
  const over = new AbortController();
  const { side, activity, link } = getConversation(home, id);
  const signal = AbortSignal.any([options.signal, over.signal]);
  const here: Here = { ...options, home, id, side, signal, setup: setupOf(home, id), identity: identityOf(home) };
  let hosted: Hosted | null = null;
  let failure: string | null = null;
  try {
    update(home, id, "activity", {
      pid: process.pid,
      failure: null,
      interrupted: false,
      connected: false,
      peerOnline: false,
      reading: false,
    });
    // A runner that exits clears its pid, so this one follows a crash.
    if (activity.pid !== null) await clearUpAfterCrash(here, activity.children);
    try {
      if (link.hosting) hosted = await (await import("./hosting.ts")).host(here, link.hosting);
    } catch (error) {
      if (!(error instanceof Failure) || summary.outcome || !wantsToEnd(here)) throw error;
      return await endWithNoRelay(here);
    }
    const outcome = await converse(here, new Route(here, hosted));
    undoMove(home, id);
    return outcome;
  } catch (error) {
    if (options.signal.aborted) return "stopped";
    if (error instanceof Abandoned) closeUp(here, { outcome: "abandoned" });
    if (error instanceof Abandoned && !error.message) return "abandoned";
    if (undoMove(home, id) && error instanceof Failure) error.message += " The conversation stays where it was.";
    failure = messageOf(error);
    throw error;
  } finally {
    over.abort();
    await hosted?.close();
    try {
      update(home, id, "activity", { pid: null, connected: false, peerOnline: false, reading: false, failure });
    } finally {
      release();
    }
  }
}

async function endWithNoRelay(here: Here): Promise<Outcome> {
  const { peer } = linkOf(here);
  if (!peer) throw new Abandoned("");
  const { Journal } = await import("./journal.ts");
  return endUnconfirmed(here, new Journal(here, peer));
}

export async function clearUpAfterCrash(
  { home, id }: Pick<Here, "home" | "id">,
  children: { pid: number; mark: string }[],
): Promise<void> {
  const [{ endOrphan }, { removeWorkspaces }] = await Promise.all([
    import("../agents/orphans.ts"),
    import("../guard/workspace.ts"),
  ]);
  await Promise.all(children.map(({ pid, mark }) => endOrphan(pid, mark)));
  removeWorkspaces(id, home.folder);
  update(home, id, "activity", { children: [] });
}

async function converse(here: Here, route: Route): Promise<Outcome> {
  const { peer: known, attempt } = linkOf(here);
  const peer = known && !attempt ? known : await pairAsStarter(here, route);
  // Told again until the log begins, since a crash may have come before the person saw it.
  if (peer.safetyWords && !hasEvents(here.home, here.id)) announcePeer(here.home, here.id, peer);
  const trusted = peer.trust === "unconfirmed" ? await confirmWords(here, route, peer) : peer;
  const { Session } = await import("./session.ts");
  here.signal.throwIfAborted();
  return new Session(here, route, trusted).run();
}

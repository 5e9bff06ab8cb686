// How a deal stands to the others between the same two people, as far as this home has them.
import { conversationsWhere, getConversation } from "../home/conversations.ts";
import { loadLog } from "../home/events.ts";
import type { Home } from "../home/home.ts";
import type { State } from "../protocol/state.ts";
import { termsOf } from "../protocol/terms.ts";

export interface Lineage {
  /** The hashes of the terms that it replaces, directly or through amendments in between. */
  replaces: string[];
  /** The conversation whose signed terms replace it, if there is one. */
  replacedBy: string | undefined;
}

export function lineageOf(home: Home, state: State): Lineage {
  const peer = getConversation(home, state.conversation).link.peer?.key ?? "";
  const amendments = conversationsWhere(home, "peer.key", peer).flatMap((id) => {
    const deal = getConversation(home, id).summary.outcome === "signed" ? loadLog(home, id).state : null;
    return deal?.amends?.supersedes ? [{ id, terms: termsOf(deal).hash, replaces: deal.amends.supersedes.terms }] : [];
  });
  const earlier = new Map(amendments.map(({ terms, replaces }) => [terms, replaces]));
  const replaces: string[] = [];
  // Terms hold the hash of those before them, so this cannot go round.
  for (let hash = state.amends?.supersedes?.terms; hash; hash = earlier.get(hash)) replaces.push(hash);
  return { replaces, replacedBy: amendments.find((later) => later.replaces === termsOf(state).hash)?.id };
}

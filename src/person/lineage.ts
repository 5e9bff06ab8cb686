// The deals that one has replaced, as far as this home has them.
import { conversationExists } from "../home/conversations.ts";
import { loadLog } from "../home/events.ts";
import type { Home } from "../home/home.ts";
import type { State } from "../protocol/state.ts";
import { termsOf } from "../protocol/terms.ts";

/** The hashes of the terms that it replaces, directly or through amendments in between. */
export function termsReplacedBy(home: Home, state: State): string[] {
  const cited = state.amends?.supersedes;
  if (!cited) return [];
  const earlier = conversationExists(home, cited.conversation) ? loadLog(home, cited.conversation).state : null;
  // Terms hold the hash of those before them, so this cannot go round.
  return [cited.terms, ...(earlier && termsOf(earlier).hash === cited.terms ? termsReplacedBy(home, earlier) : [])];
}

import type { Activity } from "../home/conversations.ts";
import { PHASE_WORDS, type Standing } from "../person/status.ts";
import { isUnresolved } from "../protocol/item.ts";
import type { State } from "../protocol/state.ts";
import { brief, count } from "./output.ts";

export function isThinking({ phase }: Standing): boolean {
  return ["your-agent", "their-agent", "reading"].includes(phase);
}

export function usageWords({ calls, inputTokens, outputTokens, costUsd }: Activity["usage"]): string {
  if (calls === 0) return "";
  const tokens = inputTokens + outputTokens;
  return `${count(calls, "call")}, ${tokens < 1000 ? tokens : `${(tokens / 1000).toFixed(1)}k`} tokens, about $${costUsd.toFixed(2)}`;
}

/** Who is thinking and for how long, how the draft stands, and what it has cost. */
export function statusWords(standing: Standing, state: State | null): string {
  const { phase, summary, activity, updated } = standing;
  const peer = brief(summary.peer, 24);
  const seconds = Math.max(0, Math.floor((Date.now() - updated) / 1000));
  const elapsed = seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  const doing: Partial<Record<Standing["phase"], string>> = {
    "your-agent": activity.byHand ? "your turn" : `your agent is thinking, ${elapsed}`,
    "their-agent": `${peer}'s side is thinking, ${elapsed}`,
    reading: `your second reader is reading, ${elapsed}`,
    "their-person": `waiting for ${peer}`,
    "they-are-away": `waiting for ${peer}, who is offline`,
  };
  const agreed = state?.items.filter(({ status }) => status === "agreed").length;
  const presence = activity.connected && ["needs-you", "your-agent", "reading"].includes(phase) && !activity.peerOnline;
  return [
    doing[phase] ?? PHASE_WORDS[phase],
    presence ? `${peer} is offline` : "",
    state ? `${state.moves}/${state.budget} moves` : "",
    state?.items.length && !summary.outcome ? `${agreed} agreed, ${state.items.filter(isUnresolved).length} open` : "",
    usageWords(activity.usage),
  ]
    .filter(Boolean)
    .join(" · ");
}

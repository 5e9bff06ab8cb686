// The starter sets the budget, but the joiner pays for their own model. So past the usual size, the joiner is asked.
import { saveSetup } from "../home/conversations.ts";
import { DEFAULT_BUDGET } from "../protocol/limits.ts";
import type { State } from "../protocol/state.ts";
import { allowanceAsk } from "./ask-texts.ts";
import type { Crew } from "./crew.ts";
import { type Desk, turnOf } from "./desk.ts";
import type { Here } from "./here.ts";

/** True once the person has had to answer, after which the turn starts again, or the conversation ends. */
export async function askedToSpendMore(
  here: Here,
  state: State,
  crew: Crew,
  desk: Desk,
  signal: AbortSignal,
): Promise<boolean> {
  const { home, id, side, setup } = here;
  const billed = setup.agent === "claude" && crew.tier(state) > 1;
  const imposed = side === "joiner" && state.extension > DEFAULT_BUDGET && state.budget === state.extension;
  const spent = state.moves + state.sides[side].passes;
  if (!billed || !imposed || spent < (setup.allowance ?? DEFAULT_BUDGET)) return false;

  const cause = `${turnOf(state, side)}allowance`;
  const { key } = await desk.ask(cause, allowanceAsk(state), signal);
  home.write(id, () => {
    if (key === "extend") setup.allowance = spent + DEFAULT_BUDGET;
    saveSetup(home, id, setup);
    desk.close(cause);
  });
  return true;
}

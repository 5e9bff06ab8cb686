// Moves by hand. The runner asks one small question after another, and each is put where it belongs in the draft.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { AskView } from "../shapes.ts";
import { answer } from "./asks.tsx";
import { Button, Field, Problem, useAction } from "./controls.tsx";
import { call } from "./link.ts";
import type { View } from "./live.ts";
import { capital, counted, Wording } from "./text.tsx";

const GO_TO_ITEM = "go-to-an-item";
const KINDS: Record<string, "primary" | "quiet"> = {
  accept: "primary",
  send: "primary",
  "go-on-to-signing": "primary",
  "leave-it": "quiet",
  "start-again": "quiet",
  "walk-away": "quiet",
};

export interface Hand {
  ask: AskView;
  /** It has been answered, and the next has not come yet. */
  answered: boolean;
  problem: string;
  /** Words that were typed for this part of the reply, kept in case they are refused. */
  typed: Map<string, string>;
  give(given: { key?: string; words?: string }): void;
  cancel(): void;
  goTo(item: string): void;
}

export function useHand({ asks, head }: View): Hand | null {
  const action = useAction();
  const last = useRef<{ ask: AskView; moves: number } | null>(null);
  const typed = useRef(new Map<string, string>()).current;
  const [wanted, setWanted] = useState<string | null>(null);
  const open = asks.find(({ kind }) => kind === "move");

  // "Which item?" is answered for a person who has already pointed at one.
  const pointedAt = open?.options.find(({ key }) => key === wanted)?.key;
  useLayoutEffect(() => {
    if (open && pointedAt) answer(open, { key: pointedAt }).catch(() => setWanted(null));
    else if (open) setWanted(null);
  }, [open?.id]);

  // The last ask stays up until the next comes, or the reply so far would blink out between them.
  if (open && !pointedAt) last.current = { ask: open, moves: head.moves };
  const stillMoving = last.current?.moves === head.moves && (open || head.phase === "your-agent");
  const ask = stillMoving ? last.current?.ask : undefined;
  useLayoutEffect(() => typed.clear(), [ask?.hand?.staged.length, head.moves]);
  if (!ask) return null;

  const answered = ask !== open;
  const give: Hand["give"] = (given) => answered || action.run(() => answer(ask, given));
  return {
    ask,
    answered,
    typed,
    give,
    problem: action.problem || (ask.hand?.problem ? `That did not work: ${ask.hand.problem}` : ""),
    cancel: () => answered || action.run(() => call(`/asks/${ask.id}/cancel`, {})),
    goTo(item) {
      setWanted(item);
      give({ key: GO_TO_ITEM });
    },
  };
}

function Typing({ hand: { ask, typed, give, cancel } }: { hand: Hand }): VNode {
  const prompt = ask.hand?.prompt ?? ask.heading;
  const name = `${ask.item} ${prompt}`;
  const [words, setWords] = useState(typed.get(name) ?? ask.draft ?? "");
  const submit = (): void => {
    typed.set(name, words);
    give({ words });
  };
  const rewording = ask.draft !== undefined;
  return (
    <>
      <p class="prompt">{prompt}</p>
      <div class={rewording ? "rewording" : undefined}>
        <Field
          label={prompt}
          long={rewording}
          value={words}
          onChange={setWords}
          onSubmit={submit}
          onEscape={ask.hand?.cancellable ? cancel : undefined}
        />
      </div>
      {rewording && words.trim() && words !== ask.draft && (
        <div class="preview">
          <Wording text={words} was={ask.draft} />
        </div>
      )}
      <div class="options">
        <Button kind="primary" disabled={!words.trim()} onPress={submit}>
          {rewording ? "Use this wording" : "Continue"}
        </Button>
        {ask.hand?.cancellable && (
          <Button kind="quiet" onPress={cancel}>
            Cancel
          </Button>
        )}
      </div>
    </>
  );
}

function Choosing({ hand: { ask, give } }: { hand: Hand }): VNode {
  const staged = ask.hand?.staged.length ?? 0;
  const sending = ask.options.some(({ key }) => key === "send");
  const prompt = sending ? `Your reply has ${counted(staged, "part")}, and is not sent yet.` : ask.hand?.prompt;
  return (
    <>
      {prompt && <p class="prompt">{capital(prompt)}</p>}
      <div class="options">
        {ask.options.map(
          ({ key, label }) =>
            key !== GO_TO_ITEM && (
              <Button key={key} kind={KINDS[key]} onPress={() => give({ key })}>
                <bdi>{label}</bdi>
              </Button>
            ),
        )}
      </div>
    </>
  );
}

/** Give it the ask's id as its key. */
export function HandPanel({ hand }: { hand: Hand }): VNode {
  const panel = useRef<HTMLFieldSetElement>(null);
  useLayoutEffect(() => {
    // It follows on from the control that has just gone, but never takes the focus from one that is in use.
    if (document.activeElement !== document.body) return;
    (panel.current?.querySelector("textarea") ?? panel.current)?.focus({ preventScroll: true });
    (panel.current?.closest(".item") ?? panel.current)?.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <fieldset ref={panel} class="hand" tabIndex={-1} aria-label="Your move" disabled={hand.answered}>
      <Problem text={hand.problem} />
      {hand.ask.options.length === 0 ? <Typing hand={hand} /> : <Choosing hand={hand} />}
    </fieldset>
  );
}

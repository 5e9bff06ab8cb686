// No model: the person makes this side's moves, by answering plain questions. They never see an op.
import { forLine, forQuote } from "../guard/text.ts";
import { Draft } from "../protocol/draft.ts";
import type { Op } from "../protocol/events.ts";
import { title } from "../protocol/fields.ts";
import { dutyOf, isSettled, itemsOwed } from "../protocol/floor.ts";
import { type Item, lastStance, nameOf } from "../protocol/item.ts";
import type { ByHand, OpRule } from "../protocol/mode.ts";
import { objectionTo, reasonsAgainst, usageOf } from "../protocol/move.ts";
import type { Side } from "../protocol/sides.ts";
import { findItem, namesOf, type State, withStanding } from "../protocol/state.ts";
import { fieldLabel } from "../protocol/transcript.ts";
import type { Agent, Reply, Request } from "./agent.ts";

export interface Question {
  text: string;
  /** With no options, the answer is the person's own words. */
  options: { key: string; label: string }[];
  item?: string;
  draft?: string;
}

/** Resolves with the option's key or the words. The same `step` gets the same answer again, so a restart loses nothing. */
export type Asker = (step: string, question: Question, signal: AbortSignal) => Promise<string>;

interface Choice extends ByHand {
  rule: OpRule;
}

const READY: Op = { op: "ready", against: "No red team was made, since this side moves by hand.", gave_up: [] };

export function handAgent(current: () => State, me: Side, asker: Asker): Agent {
  let refusals = 0;
  return {
    info: { kind: "none" },
    briefed: true,
    warm: () => {},
    stop: () => {},
    read: () => Promise.reject(new Error("No model reads for a side that moves by hand.")),
    async reply(request: Request, signal: AbortSignal): Promise<Reply> {
      const state = current();
      if (request.type === "turn" && state.sides[me].moved && !request.view.heard.some((words) => words.private)) {
        // Nothing here needs the person: they read what was said, and the sign ask comes by itself.
        if (!dutyOf(state, me)) return { move: { ops: [] } };
        if (isSettled(state)) return { move: { headline: "Ready to look at signing", ops: [READY] } };
      }
      const problem = request.type === "refused" ? plainly(request.reasons) : "";
      const round = request.type === "refused" ? ++refusals : refusals;
      let step = 0;
      const ask = (question: Question): Promise<string> =>
        asker([round, step++, question.item, ...question.options.map(({ key }) => key)].join(":"), question, signal);
      for (;;) {
        const move = await new Interview(state, me, ask, problem).move();
        if (move) return { move };
      }
    },
  };
}

function plainly(reasons: string[]): string {
  return reasons.map((reason) => reason.replace(/^Op \d+ \(\w+\): /, "").replace(/^"\w+"/, "it")).join(" ");
}

function keyOf(label: string): string {
  return label.toLowerCase().replaceAll(" ", "-");
}

function optionsOf(labels: string[]): Question["options"] {
  return labels.map((label) => ({ key: keyOf(label), label }));
}

class Interview {
  readonly #draft: Draft;
  readonly #ops: Op[] = [];
  readonly #asker: (question: Question) => Promise<string>;
  readonly #duty: boolean;
  #problem: string;

  constructor(state: State, me: Side, asker: (question: Question) => Promise<string>, problem: string) {
    this.#draft = new Draft(withStanding(state, me, { moved: true, seen: state.length - 1 }), me);
    this.#asker = asker;
    this.#problem = problem;
    this.#duty = dutyOf(state, me) !== null;
  }

  /** Null where the person chose to start again. */
  async move(): Promise<object | null> {
    const state = this.#draft.before;
    const topic = state.moves === 0 && !state.topic ? await this.#topic() : undefined;
    for (const item of itemsOwed(state, this.#draft.me)) await this.#dealWith(item, false);

    for (;;) {
      const settled = isSettled(this.#draft.state);
      const done = this.#ops.length > 0 ? "Send" : settled && this.#duty ? "Go on to signing" : "Nothing for now";
      const additions = this.#choices(null);
      const changeable = this.#draft.items.filter((item) => this.#choices(item).length > 0);
      const key = await this.#ask({
        text: this.#menuText(settled),
        options: optionsOf([
          ...(this.#ops.length > 0 || settled || !this.#duty ? [done] : []),
          ...additions.map(({ label }) => label),
          ...(changeable.length > 0 ? ["Go to an item"] : []),
          ...(this.#ops.length > 0 ? ["Start again"] : []),
        ]),
      });
      const addition = additions.find(({ label }) => keyOf(label) === key);
      if (key === "start-again") return null;
      if (addition) await this.#make(addition, null);
      else if (key !== keyOf(done)) await this.#pickFrom(changeable);

      const walking = this.#ops.some(({ op }) => op === "walk_away");
      if (walking || key === keyOf(done)) {
        const ready = settled && !walking && (this.#ops.length > 0 || this.#duty) ? [READY] : [];
        const headline = fieldLabel(this.#summary().join(", ") || "ready to look at signing");
        return {
          headline: headline.length > 200 ? `${this.#ops.length} changes` : headline,
          topic,
          ops: [...this.#ops, ...ready],
        };
      }
    }
  }

  #ask(question: Question): Promise<string> {
    const text = this.#problem ? `That did not work: ${forLine(this.#problem)}\n\n${question.text}` : question.text;
    this.#problem = "";
    return this.#asker({ ...question, text });
  }

  async #topic(): Promise<string> {
    for (;;) {
      const topic = await this.#ask({
        text: "What is this conversation about? Give it a one-line title.",
        options: [],
      });
      const { error } = title.safeParse(topic);
      if (!error) return topic;
      this.#problem = `it ${error.issues[0]?.message}.`;
    }
  }

  #summary(): string[] {
    const { mode } = this.#draft.before;
    const touched = [...this.#draft.touched];
    return this.#ops.map((op, index) => `${usageOf(mode, op)?.did} ${touched[index] ?? ""}`.trim());
  }

  #menuText(settled: boolean): string {
    const gaps = settled ? [] : this.#draft.before.mode.gaps(this.#draft.state).map((gap) => gap.text);
    if (this.#ops.length > 0) return `Your reply so far: ${this.#summary().join(", ")}. Send it, or add to it?`;
    return `It is your turn.${gaps.length > 0 ? ` So far, ${gaps.join("; ")}.` : ""} What would you like to do?`;
  }

  #choices(item: Item | null): Choice[] {
    const draft = this.#draft;
    const rules = draft.before.mode.ops.filter((rule) => !rule.role || rule.role === draft.role);
    return rules.flatMap((rule) => {
      const usage = item ? (objectionTo(draft, rule, item) ? undefined : rule.onItem) : rule.withoutItem;
      return (usage?.byHand ?? []).map((byHand) => ({ ...byHand, rule }));
    });
  }

  async #pickFrom(items: Item[]): Promise<void> {
    const options = items.map((item) => ({
      key: item.id,
      label: `${forLine(item.title || item.text).slice(0, 60)} (${item.status})`,
    }));
    const item = findItem(this.#draft, await this.#ask({ text: "Which item?", options }));
    if (item) await this.#dealWith(item, true);
  }

  async #dealWith(item: Item, optional: boolean): Promise<void> {
    while (!this.#draft.touched.has(item.id)) {
      const choices = this.#choices(item);
      const mayAskFirst = choices.some(({ rule }) => rule.name === "reject");
      const labels = [
        ...choices.map(({ label }) => label),
        ...(mayAskFirst ? ["Ask"] : []),
        ...(optional ? ["Leave it"] : []),
      ];
      const key = await this.#ask({ text: this.#describe(item), options: optionsOf(labels), item: item.id });
      const choice = choices.find(({ label }) => keyOf(label) === key);
      if (choice) await this.#make(choice, item);
      else if (key === "leave-it") return;
      else {
        const text = await this.#ask({ text: `Your question about ${item.id}`, options: [], item: item.id });
        if (this.#add({ op: "ask", text }))
          this.#add({ op: "reject", id: item.id, reason: "I have a question first." });
      }
    }
  }

  #describe(item: Item): string {
    const names = namesOf(this.#draft.before);
    const stance = lastStance(item);
    const did = stance && usageOf(this.#draft.before.mode, { op: stance.op, id: item.id })?.did;
    return [
      `${forLine(fieldLabel(nameOf(item)))} (${item.id}), as ${item.by === this.#draft.me ? "you" : forLine(names[item.by])} put it:`,
      forQuote(item.text),
      ...item.details.flatMap(([label, text]) => [`${forLine(label)}:`, forQuote(text)]),
      ...(stance?.note &&
      did &&
      stance.by === this.#draft.them &&
      !item.details.some(([, text]) => text === stance.note)
        ? [`${forLine(names[stance.by])} ${did} it:`, forQuote(stance.note)]
        : []),
      ...(stance?.op === "park" ? ["To accept is to leave it undecided."] : []),
    ].join("\n");
  }

  async #make(choice: Choice, item: Item | null): Promise<void> {
    const op: Op = { op: choice.rule.name, ...(item ? { id: item.id, ...choice.fixed?.(item) } : {}) };
    for (const [field, text] of Object.entries(choice.questions)) {
      const rewording = field === "text" && item && this.#draft.kindOf(item).wordedWith === op.op;
      op[field] = await this.#ask({
        text: typeof text === "string" ? text : text.text,
        options: [],
        item: item?.id,
        draft: rewording ? item.text : undefined,
      });
    }
    this.#add(op);
  }

  #add(op: Op): boolean {
    this.#problem = plainly(reasonsAgainst(this.#draft, op, 0));
    if (!this.#problem) this.#ops.push(op);
    return !this.#problem;
  }
}

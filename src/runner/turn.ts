// One turn of this side's agent, from the prompt to the outbox: the referee, the gate, and the person where needed.
import * as z from "zod";
import { AgentTrouble, type Reply } from "../agents/agent.ts";
import { Failure } from "../errors.ts";
import type { AskContent } from "../home/asks.ts";
import { enqueue } from "../home/events.ts";
import { notice } from "../home/news.ts";
import { latestPatch } from "../protocol/attached.ts";
import { type Attachment, type Body, body as bodySchema } from "../protocol/events.ts";
import { fold } from "../protocol/fold.ts";
import { type Log, parseBody } from "../protocol/log.ts";
import { mayCarryPatch } from "../protocol/move.ts";
import { Refusal, type State } from "../protocol/state.ts";
import { checkConcessions, parseSubmission } from "../protocol/submission.ts";
import { askedToSpendMore } from "./allowance.ts";
import { agentAsk, heldAsk, moveInFull } from "./ask-texts.ts";
import { attachmentOf, type Crew, type Staffed } from "./crew.ts";
import { type Desk, turnOf } from "./desk.ts";
import type { Here } from "./here.ts";
import { hitsIn } from "./outbound.ts";
import { Prompter } from "./prompter.ts";

const REFUSALS_BEFORE_ASKING = 3;

/** A move that the referee has passed: its event, and its ops with their private fields. */
const refereed = z.object({ body: bodySchema, ops: z.array(z.looseObject({ op: z.string() })) });
type Refereed = z.infer<typeof refereed>;

export class Turns {
  readonly #here: Here;
  readonly #log: Log;
  readonly #crew: Crew;
  readonly #desk: Desk;
  readonly #prompter: Prompter;
  #sent: { turn: string; times: number } | null = null;

  constructor(here: Here, log: Log, crew: Crew, desk: Desk) {
    this.#here = here;
    this.#log = log;
    this.#crew = crew;
    this.#desk = desk;
    this.#prompter = new Prompter(here, log, crew);
  }

  get #state(): State {
    if (!this.#log.state) throw new Error("A turn needs an open conversation.");
    return this.#log.state;
  }

  /** Ends with a move in the outbox, or with nothing if the turn should simply be taken again. */
  async take(signal: AbortSignal): Promise<void> {
    const { home, id, side } = this.#here;
    if (await askedToSpendMore(this.#here, this.#state, this.#crew, this.#desk, signal)) return;
    const cause = `${turnOf(this.#state, side)}agent`;
    let ask: AskContent | undefined = this.#desk.find(cause);
    try {
      if (!ask) return await this.#getMove(signal);
    } catch (error) {
      if (!(error instanceof AgentTrouble) || signal.aborted) throw error;
      if (!this.#state.sides[side].paused) enqueue(home, id, { type: "pause" });
      ask = agentAsk(error.message);
    }
    await this.#desk.ask(cause, ask, signal);
    this.#desk.close(cause);
  }

  /** Closes the ask about a held move that could no longer be sent, and says whether there was one. */
  dropStaleHold(): boolean {
    const { home, id, side } = this.#here;
    const held = this.#desk.find(`${turnOf(this.#state, side)}held`);
    if (!held) return false;
    try {
      fold(this.#state, side, refereed.parse(held.payload).body, "");
      return false;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#desk.close(held.cause);
      this.#countMove();
      notice(home, id, "late", "The held move was not sent, since something came after it. Your agent moves again.");
      return true;
    }
  }

  async #getMove(signal: AbortSignal): Promise<void> {
    const { setup, side } = this.#here;
    const held = this.#desk.find(`${turnOf(this.#state, side)}held`);
    if (held) return this.#hold(refereed.parse(held.payload), [], signal);

    const byHand = this.#crew.tier(this.#state) === 1;
    if (!byHand) {
      this.#desk.closeMoveByHand();
      this.#countOvertaking();
    }
    let refusals = 0;
    let warned = false;
    for (;;) {
      // An attachment that came meanwhile may have given the agent its first folder.
      const staffed = await this.#crew.staff(this.#state);
      const reply = await this.#prompter.prompt(staffed, this.#state, signal);
      if (this.#hasUntoldWords && !byHand) continue;
      let move: Refereed;
      try {
        move = await this.#referee(staffed, reply, byHand);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        this.#prompter.refuse(error.reasons);
        if (byHand || ++refusals < REFUSALS_BEFORE_ASKING) continue;
        // If its person says to try again, it starts afresh, without the replies that it was stuck on.
        staffed.agent.stop();
        throw new AgentTrouble(`Its move was refused ${refusals} times running. The last time: ${error.message}`);
      }

      // What a person types by hand is their own to send.
      const gated = move.body.type === "move" && !byHand ? move.body : null;
      const hits = gated ? await hitsIn(this.#here, this.#log.entries, gated) : [];
      signal.throwIfAborted();
      if (hits.length > 0 && !warned) {
        warned = true;
        this.#prompter.refuse(hits.map((hit) => `It holds something that must not leave: ${hit}. Leave that out.`));
      } else return hits.length > 0 || (gated && setup.reviewEach) ? this.#hold(move, hits, signal) : this.#send(move);
    }
  }

  /** The other side's events can void a finished move. Each time costs a model call, and no budget. */
  #countOvertaking(): void {
    const turn = turnOf(this.#state, this.#here.side);
    const byThem = this.#sent?.turn === turn && !this.#hasUntoldWords;
    if (!byThem || !this.#sent || this.#sent.times < REFUSALS_BEFORE_ASKING) return;
    this.#sent = null;
    throw new AgentTrouble(
      `The other side changed the draft under its move ${REFUSALS_BEFORE_ASKING} times running, and each time costs you a model call.`,
    );
  }

  get #hasUntoldWords(): boolean {
    return this.#state.sides[this.#here.side].ownWordsAt > this.#prompter.seen;
  }

  async #referee(staffed: Staffed, reply: Reply, byHand: boolean): Promise<Refereed> {
    if ("unusable" in reply) throw new Refusal(reply.unusable);
    const { side } = this.#here;
    const { shared, ops } = parseSubmission(this.#state.mode, reply.move);
    // A person has the live transcript before them, so they have seen all of it.
    const seen = byHand ? this.#log.length - 1 : this.#prompter.seen;
    const attachments = shared && mayCarryPatch(this.#state.mode, ops) ? await this.#newPatch(staffed) : undefined;
    const body: Body = parseBody(
      shared ? { type: "move", seen, agent: staffed.agent.info, ...shared, attachments } : { type: "pass", seen },
    );
    checkConcessions(fold(this.#state, side, body, ""), side, ops);
    return { body, ops };
  }

  async #newPatch({ workspace, mayEdit }: Staffed): Promise<Attachment[] | undefined> {
    if (!workspace || !mayEdit) return undefined;
    const patch = await workspace.changes().catch((error: unknown) => {
      throw error instanceof Failure ? new Refusal(error.message) : error;
    });
    const sent = latestPatch(this.#state, this.#here.side);
    const sentData = sent ? attachmentOf(this.#log, sent)?.data : "";
    if ((patch?.data ?? "") === sentData) return undefined;
    // An agent that undid all its edits replaces its last patch with an empty one.
    return [patch ?? { name: "changes.patch", kind: "patch", data: "" }];
  }

  async #hold(move: Refereed, hits: string[], signal: AbortSignal): Promise<void> {
    const { home, id, side } = this.#here;
    const turn = turnOf(this.#state, side);
    const cause = `${turn}held`;
    const shown = move.body.type === "move" ? moveInFull(this.#state, move.body) : "";
    const answer = await this.#desk.ask(cause, heldAsk("Your agent's move", hits, shown, move), signal);
    home.write(id, () => {
      if (answer.key === "send") this.#send(move);
      else this.#prompter.dropped(turn, shown);
      this.#desk.close(cause);
    });
  }

  #countMove(): void {
    const turn = turnOf(this.#state, this.#here.side);
    this.#sent = { turn, times: this.#sent?.turn === turn ? this.#sent.times + 1 : 1 };
  }

  #send({ body, ops }: Refereed): void {
    this.#countMove();
    const hasPrivateFields = body.type === "move" && JSON.stringify(body.ops) !== JSON.stringify(ops);
    enqueue(this.#here.home, this.#here.id, body, hasPrivateFields ? { ops } : undefined);
  }
}

import * as z from "zod";
import type { Draft } from "../draft.ts";
import { itemId, prose, title, wording } from "../fields.ts";
import { detail, type Item } from "../item.ts";
import { defineOp, itemsOf, type Mode } from "../mode.ts";
import { COMMON_KINDS, COMMON_OPS, notA, notWaiting } from "../ops.ts";
import { type Attached, Refusal, type State, sideWithRole } from "../state.ts";
import { agreedTerms } from "../terms.ts";
import { sameWording } from "../wording.ts";

const RESULTS: Record<string, string> = { fixed: "fixed", risk: "accepted as a known risk", withdrawn: "withdrawn" };

function notMyFinding(draft: Draft, item: Item): string | null {
  return notA("finding", item) ?? notWaiting(draft, item);
}

/** The author's latest attachment, if it came after a position and its bytes were not there before. */
function newerWork(state: State, after: number): Attached | undefined {
  const latest = state.attached.findLast((file) => file.by === sideWithRole(state, "author"));
  const isOld = state.attached.some((file) => file.at <= after && file.sha256 === latest?.sha256);
  return isOld ? undefined : latest;
}

const finding = defineOp(
  "finding",
  { title, place: title, severity: z.enum(["blocker", "major", "minor"]), trigger: wording, failure: wording },
  {
    role: "reviewer",
    help: "One fault in the work. place: the file and line, or the section. severity: blocker, major or minor. trigger: the concrete input or situation. failure: what then goes wrong. If you cannot name both, it is not a finding.",
    withoutItem: {
      act: "PROPOSE",
      did: "raised",
      byHand: [
        {
          label: "Raise a finding",
          questions: {
            title: "A short title for it",
            place: "Where is it? A file and line, or a section",
            severity: "How bad: blocker, major or minor?",
            trigger: "What input or situation sets it off?",
            failure: "What then goes wrong?",
          },
        },
      ],
      apply(draft, { title, place, severity, trigger, failure }) {
        if (sameWording(trigger, failure) || sameWording(title, failure) || sameWording(title, trigger)) {
          throw new Refusal(
            "a finding needs a concrete failure: say what sets it off and what then goes wrong, in more than its title",
          );
        }
        const details: Item["details"] = [
          ["Place", place],
          ["Severity", severity],
          ["Set off by", trigger],
        ];
        draft.add(
          { kind: "finding", title, text: failure, details, ...draft.toThem },
          { op: "finding", text: failure },
        );
      },
    },
  },
);

const fix = defineOp(
  "fix",
  { id: itemId, text: prose },
  {
    role: "author",
    carriesPatch: true,
    help: "Say how the finding is now fixed. It needs newer bytes: your edits, if you may edit, which travel with this move; or else a new attachment from your person.",
    onItem: {
      act: "COUNTER",
      did: "offered a fix for",
      byHand: [{ label: "Say it is fixed", questions: { text: "What did you change?" } }],
      objection(draft, item) {
        const lastTry = item.steps.findLast((step) => step.op === "fix") ?? item.steps[0];
        const noBytes = `a fix for ${item.id} needs newer bytes. Edit the files if you may; otherwise escalate it, and ask your person to make the change and run seshi attach`;
        return notMyFinding(draft, item) ?? (newerWork(draft.before, lastTry?.at ?? 0) ? null : noBytes);
      },
      apply: (draft, item, { text }) => draft.change(item, draft.toThem, { op: "fix", note: text }),
    },
  },
);

function handBack(name: string, role: string, did: string, label: string, help: string): ReturnType<typeof defineOp> {
  return defineOp(
    name,
    { id: itemId, reason: prose },
    {
      role,
      help,
      onItem: {
        act: "REJECT",
        did,
        byHand: [{ label, questions: { reason: "Why?" } }],
        objection: notMyFinding,
        apply: (draft, item, { reason }) => draft.change(item, draft.toThem, { op: name, note: reason, holds: true }),
      },
    },
  );
}

const acceptRisk = defineOp(
  "accept_risk",
  { id: itemId, reason: wording },
  {
    role: "author",
    help: "The failure is real, and your person will live with it. The signed text says so, with your reason.",
    onItem: {
      act: "ACCEPT",
      did: "accepted as a known risk",
      byHand: [{ label: "Accept the risk", questions: { reason: "Why can you live with it?" } }],
      objection: notMyFinding,
      apply(draft, item, { reason }) {
        const details: Item["details"] = [...item.details, ["Why the author accepts the risk", reason]];
        draft.change(item, { status: "risk", details }, { op: "accept_risk", note: reason });
      },
    },
  },
);

const confirmFix = defineOp(
  "confirm_fix",
  { id: itemId, checked: wording },
  {
    role: "reviewer",
    help: "Close a finding as fixed, against the author's newer attachment or patch. checked: what you saw in those bytes that stops the failure.",
    onItem: {
      act: "ACCEPT",
      did: "confirmed the fix of",
      byHand: [{ label: "Confirm it is fixed", questions: { checked: "What did you check?" } }],
      objection(draft, item) {
        const noBytes = `the author has sent no newer bytes since ${item.id} was raised, so uphold or withdraw it`;
        return notMyFinding(draft, item) ?? (newerWork(draft.before, item.steps[0]?.at ?? 0) ? null : noBytes);
      },
      apply(draft, item, { checked }) {
        const work = newerWork(draft.before, item.steps[0]?.at ?? 0);
        const details: Item["details"] = [
          ...item.details,
          ["Fixed in", `SHA-256 ${work?.sha256}`],
          ["What the reviewer checked", checked],
        ];
        draft.change(item, { status: "fixed", details }, { op: "confirm_fix", note: checked });
      },
    },
  },
);

export const review: Mode = {
  name: "review",
  purpose: "have a piece of work examined, finding by finding",
  roles: ["author", "reviewer"],
  instructions: {
    author: `You are the author. Your person wants the work to be right, not to be praised.
- Open by saying what the work is for and what most needs a second look, with inform or ask. If nothing is attached, escalate and ask your person to run seshi attach.
- Check each finding against the work. If it is wrong, dispute it with evidence. If it is right, fix it.
- If you cannot edit, escalate the finding: tell your person what to change, and to run seshi attach (with --diff for a branch) afterwards. When the new attachment comes, send fix.
- Accept a risk only where your person has said that they would. Otherwise ask them.`,
    reviewer: `You are the reviewer. Find what would really go wrong, by your person's standards, and read all of the work before you move.
- Raise all your findings in one move. Each names a place, a trigger and a failure. Taste is not a finding: put it in the body, or leave it out. If the work is sound, say so and send ready.
- On a dispute, look again. Withdraw a finding that was wrong, and uphold one that was not.
- Confirm a fix only after you have seen it in the newer bytes, and look there for new faults too. Nothing has been run, so never claim to have tested it.`,
  },
  doneWhen:
    "the reviewer has moved, and every finding is fixed (the reviewer says so, against newer bytes), withdrawn, or accepted by the author as a known risk",
  kinds: {
    ...COMMON_KINDS,
    finding: {
      signed: true,
      keeps: () => null,
      yielded: (draft) => ({ status: draft.role === "author" ? "risk" : "withdrawn" }),
    },
  },
  ops: [
    finding,
    fix,
    confirmFix,
    handBack(
      "dispute",
      "author",
      "disputed",
      "Dispute",
      "Say why the failure cannot happen, with evidence from the work.",
    ),
    handBack(
      "uphold",
      "reviewer",
      "upheld",
      "Uphold",
      "The finding still stands after their dispute or fix. Say why. To drop it, withdraw it.",
    ),
    acceptRisk,
    ...COMMON_OPS,
  ],
  flagsCapitulation: false,
  gaps(state) {
    const reviewer = sideWithRole(state, "reviewer");
    return state.sides[reviewer].moved ? [] : [{ side: reviewer, text: "the reviewer has not moved" }];
  },
  result(state) {
    const findings = itemsOf(state, "finding");
    const rows = findings.map((item) => [
      `${item.title} (${item.id})`,
      detail(item, "Place") ?? "",
      detail(item, "Severity") ?? "",
      RESULTS[item.status] ?? "still open",
    ]);
    const note = [
      findings.length === 0 ? "The reviewer raised no finding." : "",
      state.attached.length === 0
        ? "No work was attached to this conversation."
        : "The work is listed under Attachments.",
      "seshi ran none of it.",
    ];
    const items = itemsOf(state, "finding", "fixed", "risk").map((item) => ({
      ...item,
      details: item.details.slice(2),
    }));
    const table = { columns: ["Finding", "Place", "Severity", "What became of it"], rows };
    return [
      { heading: "Findings", always: true, note: note.join(" "), table, items },
      agreedTerms(state, "Also agreed"),
    ];
  },
};

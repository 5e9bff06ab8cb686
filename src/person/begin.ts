// The four ways into a conversation. Each checks, writes to the home, and returns the id for a runner to take up.
import { newSecret } from "../crypto/identity.ts";
import { conversationId, newToken } from "../crypto/room.ts";
import { BadInput, Failure } from "../errors.ts";
import { forLine } from "../guard/text.ts";
import { type Contact, contactWithKey, findContact, listContacts, pairSecretsOf } from "../home/contacts.ts";
import {
  conversationExists,
  conversationsWhere,
  createConversation,
  deleteConversation,
  getConversation,
  type Link,
  type Peer,
  saveSetup,
  setupOf,
  shortId,
  update,
} from "../home/conversations.ts";
import { hasEvents, loadLog } from "../home/events.ts";
import type { Home } from "../home/home.ts";
import { isRunning } from "../home/lock.ts";
import { configuredRelay, identityOf } from "../home/settings.ts";
import { relayUrl } from "../link/address.ts";
import { contactTag, type Invite } from "../link/invite.ts";
import { amendmentOf } from "../protocol/amendment.ts";
import { DEFAULT_BUDGET, LIMITS } from "../protocol/limits.ts";
import { findMode, MODES } from "../protocol/modes/index.ts";
import { other, type Side } from "../protocol/sides.ts";
import { parseListen } from "../relay/listen.ts";
import { pairAsJoiner, peerFrom } from "../runner/pairing.ts";
import { AlreadyRunning } from "../runner/runner.ts";
import { attach } from "./input.ts";
import { lineageOf } from "./lineage.ts";
import { type Plan, type Prepared, prepare, type Tell, type Wishes } from "./wishes.ts";

type Reach = Pick<Link, "relay" | "hosting">;

function ownRelay(host: string, port: number, tunnel: boolean): Reach {
  return { relay: null, hosting: { host, port, tunnel, token: newSecret().toString("base64url") } };
}

/** Where the flags say that the conversation lives, or null if they do not say. */
function wishedReach({ relay, listen, tunnel = false }: Wishes): Reach | null {
  if (relay !== undefined && (listen !== undefined || tunnel)) {
    throw new BadInput(
      "--relay names a relay elsewhere, while --listen and --tunnel run one here. Give one or the other.",
    );
  }
  if (relay !== undefined) return { relay: relayUrl(relay), hosting: undefined };
  if (listen === undefined && !tunnel) return null;
  const { host, port } = parseListen(listen ?? "127.0.0.1:0");
  return ownRelay(host, port, tunnel);
}

function usualReach(home: Home): Reach | null {
  const relay = configuredRelay(home);
  return relay ? { relay: relayUrl(relay) } : null;
}

function budgetOf({ moves = String(DEFAULT_BUDGET) }: Wishes): number {
  if (/^\d+$/.test(moves) && Number(moves) >= 1 && Number(moves) <= LIMITS.moves) return Number(moves);
  throw new BadInput(`--moves takes a whole number from 1 to ${LIMITS.moves}, for both sides together.`);
}

function asPeer(contact: Contact, pairSecret: string | undefined): Peer {
  if (!pairSecret)
    throw new BadInput(`You hold no pair secret for ${forLine(contact.name)}. Pair again, with seshi start.`);
  return { key: contact.key, name: contact.name, pairSecret, trust: contact.verified ? "verified" : "unverified" };
}

function create(
  home: Home,
  side: Side,
  token: Buffer,
  { setup, attachments }: Prepared,
  wishes: Wishes,
  link: Omit<Link, "token">,
): string {
  const id = conversationId(token);
  home.write(id, () => {
    createConversation(home, id, side, setup, { ...link, token: token.toString("base64url") });
    attach(home, id, attachments, wishes.channel);
  });
  return id;
}

export async function start(home: Home, wishes: Wishes, tell: Tell): Promise<string> {
  const mode = findMode(wishes.mode ?? "decide");
  if (!mode)
    throw new BadInput(
      `There is no mode "${forLine(wishes.mode ?? "")}". The modes are ${MODES.map(({ name }) => name).join(", ")}.`,
    );
  const role = wishes.as ?? mode.roles[0];
  if (!mode.roles.includes(role)) {
    throw new BadInput(
      `"${forLine(role)}" is not a role of ${mode.name} mode. Give --as ${[...new Set(mode.roles)].join(" or ")}, or another --mode.`,
    );
  }
  const opening = { mode: mode.name, role, budget: budgetOf(wishes) };
  const reach = wishedReach(wishes) ?? usualReach(home) ?? ownRelay("0.0.0.0", 0, false);
  const contact = wishes.with === undefined ? undefined : findContact(home, wishes.with);
  const known = contact && { peer: asPeer(contact, pairSecretsOf(home, contact.key)[0]), inviteWanted: true };
  const prepared = await prepare(home, wishes, tell, { opening }, contact?.tier);
  await wishes.approve?.({ ...prepared, ...reach, ...known });
  return create(home, "starter", newToken(), prepared, wishes, { ...reach, ...known });
}

export async function amend(home: Home, oldId: string, wishes: Wishes, tell: Tell): Promise<string> {
  const { side, summary, link } = getConversation(home, oldId);
  const old = loadLog(home, oldId).state;
  if (summary.outcome === null)
    throw new BadInput(
      `Conversation ${shortId(oldId)} is still live. Carry on with seshi resume, or seshi end it first.`,
    );
  if (!old)
    throw new BadInput(`Conversation ${shortId(oldId)} never began, so it has nothing to amend. Use seshi start.`);
  const { replacedBy } = summary.outcome === "signed" ? lineageOf(home, old) : { replacedBy: undefined };
  if (replacedBy)
    throw new BadInput(
      `The terms of ${shortId(oldId)} have been replaced since. Amend the ones that replaced them: seshi amend ${shortId(replacedBy)}`,
    );
  const them = old.parties[other(side)];
  const contact = contactWithKey(home, them.key);
  if (!contact)
    throw new BadInput(
      `${forLine(them.name)} is not among your contacts. Pair with them again (seshi start), and then amend.`,
    );

  const { agent, model, cwd } = setupOf(home, oldId);
  const opening = {
    mode: old.mode.name,
    role: old.parties[side].role,
    budget: budgetOf(wishes),
    amends: amendmentOf(old, side),
  };
  const { hosting } = link;
  const sameAsBefore = hosting
    ? ownRelay(hosting.host, 0, hosting.tunnel)
    : link.invited
      ? null
      : { relay: link.relay };
  const reach = wishedReach(wishes) ?? usualReach(home) ?? sameAsBefore ?? ownRelay("0.0.0.0", 0, false);
  const prepared = await prepare(home, wishes, tell, { opening, agent, model, cwd }, contact.tier);
  const peer = asPeer(contact, pairSecretsOf(home, contact.key)[0]);
  await wishes.approve?.({ ...prepared, ...reach, peer });
  return create(home, "starter", newToken(), prepared, wishes, { ...reach, peer, inviteWanted: true });
}

export async function resume(home: Home, id: string, wishes: Wishes, tell: Tell): Promise<string> {
  const conversation = getConversation(home, id);
  const { link, summary, side } = conversation;
  if (isRunning(home, conversation)) throw new AlreadyRunning(id);
  if (summary.outcome === "abandoned")
    throw new BadInput(`Conversation ${shortId(id)} never began. Use seshi start or seshi join.`);
  const reach = wishedReach(wishes);
  if (summary.outcome === null) {
    const tier = link.peer && contactWithKey(home, link.peer.key)?.tier;
    const { setup, attachments } = await prepare(home, wishes, tell, setupOf(home, id), tier);
    await wishes.approve?.({ setup, attachments, ...link, ...reach });
    saveSetup(home, id, setup);
    attach(home, id, attachments, wishes.channel);
  } else await wishes.approve?.({ setup: setupOf(home, id), attachments: [], ...link, ...reach });
  // Hosting keeps the old address until it has a new one, so that it can tell that it has moved.
  if (reach) update(home, id, "link", { hosting: reach.hosting, relay: reach.relay ?? link.relay, invited: false });
  const moves = reach && (reach.relay !== link.relay || link.hosting);
  const awaitsContact =
    side === "starter" && !link.peer?.safetyWords && !summary.outcome && !loadLog(home, id).state?.sides.joiner.joined;
  if (link.peer && (wishes.invite || moves || awaitsContact)) update(home, id, "link", { inviteWanted: true });
  return id;
}

export async function joinInvite(
  home: Home,
  invite: Invite,
  wishes: Wishes,
  tell: Tell,
  signal: AbortSignal,
): Promise<string> {
  const relay = wishes.relay === undefined ? (invite.relay ?? usualReach(home)?.relay) : relayUrl(wishes.relay);
  if (!relay)
    throw new BadInput(
      "The invite has no address after an @, and you have no relay set. Ask for the whole invite, or give --relay URL. Nothing was spent.",
    );
  const takeUp = async (id: string): Promise<string> => {
    const { summary, link } = getConversation(home, id);
    const moved = relay !== link.relay;
    if (summary.outcome && !(moved && summary.unconfirmed))
      throw new BadInput(
        `This invite has already been used, for conversation ${shortId(id)}, which has ended. Ask for a new one.`,
      );
    // The same command again repeats its brief and attachments, which the conversation already has.
    const isRepeat = wishes.text && setupOf(home, id).brief.open.includes(wishes.text.trim());
    const fresh =
      invite.kind === "code" || isRepeat
        ? { text: undefined, brief: undefined, private: [], attach: [], diff: undefined }
        : {};
    const approve = async (plan: Plan): Promise<void> =>
      wishes.approve?.(moved ? { ...plan, relay, hosting: undefined } : plan);
    await resume(home, id, { ...wishes, ...fresh, relay: undefined, approve }, tell);
    if (moved) update(home, id, "link", { relay, hosting: undefined, invited: true });
    return id;
  };

  if (invite.kind === "contact") {
    const id = conversationId(invite.token);
    if (conversationExists(home, id)) return takeUp(id);
    const [contact, secret] = senderOf(home, invite);
    const prepared = await prepare(home, wishes, tell, {}, contact.tier);
    const link = { relay, invited: true, peer: asPeer(contact, secret) };
    await wishes.approve?.({ ...prepared, ...link });
    return create(home, "joiner", invite.token, prepared, wishes, link);
  }

  const joinedWith = [invite.nameplate, ...invite.words].join("-");
  const [again] = conversationsWhere(home, "joinedWith", joinedWith);
  if (again) return takeUp(again);
  const ownInvite = new BadInput(
    "This is your own invite, and it is still good. Send it to the other person. To try both sides on one machine, give the second a home of its own: SESHI_HOME=/some/folder seshi join …",
  );
  const mine = conversationsWhere(home, "attempt.nameplate", invite.nameplate);
  if (mine.some((id) => String(getConversation(home, id).link.attempt?.words) === String(invite.words)))
    throw ownInvite;

  const prepared = await prepare(home, wishes, tell);
  await wishes.approve?.({ ...prepared, relay });
  const paired = await pairAsJoiner(
    home,
    prepared.setup.name,
    { ...invite, relay },
    (text) => tell("waiting", text),
    signal,
  );
  if (paired.peer.key === identityOf(home).key)
    throw new BadInput(
      "The other side has your own key, so one home is a copy of the other. Give it a fresh SESHI_HOME, and start again.",
    );
  const peer = peerFrom(home, paired, prepared.setup.yes);
  const id = conversationId(paired.token);
  if (conversationExists(home, id))
    throw new Failure(
      `This invite leads to conversation ${shortId(id)}, which you already hold from an earlier one. Nothing was changed. If that one never began, run seshi forget ${shortId(id)} and then the same join again.`,
    );
  const link = { relay, invited: true, peer, joinedWith, reached: true };
  return create(home, "joiner", paired.token, prepared, wishes, link);
}

function senderOf(home: Home, { token, tag }: Extract<Invite, { kind: "contact" }>): [Contact, string] {
  for (const contact of listContacts(home)) {
    const secret = pairSecretsOf(home, contact.key).find((each) =>
      contactTag(Buffer.from(each, "base64url"), token).equals(tag),
    );
    if (secret) return [contact, secret];
  }
  throw new BadInput(
    "This invite is not from any of your contacts, or it was meant for someone else. Ask the sender to run seshi start without --with, so that you can pair.",
  );
}

/** A conversation whose first attempt to reach a relay failed holds nothing but what was just typed. */
export function dropIfNeverReached(home: Home, id: string): void {
  if (getConversation(home, id).link.reached || hasEvents(home, id)) return;
  deleteConversation(home, id);
}

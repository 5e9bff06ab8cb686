// The way to this conversation's relay, and what the person is told about it.
import { roomFrom } from "../crypto/room.ts";
import { Failure } from "../errors.ts";
import { forLine } from "../guard/text.ts";
import { type Peer, update } from "../home/conversations.ts";
import { announce, notice } from "../home/news.ts";
import { isLimit, relayToken } from "../link/channel.ts";
import type { Address } from "../link/room.ts";
import { type Here, linkOf } from "./here.ts";
import type { Hosted } from "./hosting.ts";
import { TIMING } from "./timing.ts";

export class Route {
  readonly url: string;
  readonly token: string | undefined;
  readonly hosted: Hosted | null;
  readonly #here: Here;
  #everReached: boolean;
  #toldLimit = false;
  #outage: { timer: NodeJS.Timeout; told: boolean } | null = null;

  constructor(here: Here, hosted: Hosted | null) {
    const link = linkOf(here);
    this.#here = here;
    this.#everReached = link.reached ?? false;
    this.hosted = hosted;
    this.url = hosted?.url ?? link.relay ?? "";
    // The token is for one's own relay. An invite can name any host, so a joiner never sends it.
    this.token = link.hosting?.token ?? (here.side === "starter" ? relayToken() : undefined);
    here.signal.addEventListener("abort", () => clearTimeout(this.#outage?.timer));
  }

  roomWith(peer: Peer): Address {
    const keys = roomFrom(
      Buffer.from(peer.pairSecret, "base64url"),
      Buffer.from(linkOf(this.#here).token, "base64url"),
    );
    return { url: this.url, keys, seat: this.#here.side === "starter" ? 0 : 1, token: this.token };
  }

  announceInvite(invite: string): void {
    const { home, id } = this.#here;
    announce(home, id, { type: "invite", conversation: id, invite });
    if (this.hosted) notice(home, id, "reach", this.hosted.reach);
  }

  reached(): void {
    const { home, id } = this.#here;
    if (!this.#everReached) update(home, id, "link", { reached: true });
    this.#everReached = true;
    clearTimeout(this.#outage?.timer);
    if (this.#outage?.told) notice(home, id, "online", "The relay is back.");
    this.#outage = null;
  }

  /** A relay that has never answered is more likely a wrong address than an outage. */
  down(reason: Failure): void {
    const { home, id } = this.#here;
    if (!this.#everReached) {
      throw new Failure(
        `${reason.message} Nothing was sent. Check the address and that the relay is running, then try again.`,
      );
    }
    // The relay may well answer again before an outage would be told, only to refuse the same append.
    if (isLimit(reason) && !this.#toldLimit) {
      this.#toldLimit = true;
      notice(home, id, "limit", `${forLine(reason.message)} seshi keeps trying, and nothing is lost meanwhile.`);
    }
    const tell = (): void => {
      if (this.#outage) this.#outage.told = true;
      notice(home, id, "offline", `${forLine(reason.message)} seshi keeps trying, and nothing is lost meanwhile.`);
    };
    this.#outage ??= { told: false, timer: setTimeout(tell, TIMING.blip) };
  }
}

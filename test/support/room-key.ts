import { generateKeyPairSync, sign } from "node:crypto";
import { proofMessage, WIRE_VERSION } from "../../src/relay/wire.ts";

/** A new room's key. `opening` is the message that opens the room in answer to a challenge. */
export function roomKey() {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const key = publicKey.export({ format: "der", type: "spki" }).subarray(-32).toString("base64url");
  const opening = (challenge, seat) => {
    const proof = sign(null, proofMessage(challenge, seat), privateKey).toString("base64url");
    return { type: "room", version: WIRE_VERSION, have: 0, key, proof, seat };
  };
  return { key, opening };
}

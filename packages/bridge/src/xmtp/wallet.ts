import { secp256k1 } from "@noble/curves/secp256k1.js";
import { inboxIdOf } from "@skapi/protocol/door";
import type { Identifier, Signer } from "@xmtp/node-sdk";
import { addr, eip191Signer } from "micro-eth-signer";
import type { Account } from "../identity-file.ts";

/** The SDK declares its enums `const`, so code that is only stripped cannot import them. */
const ETHEREUM = 0;

// The default table takes longer to build than a bridge ever spends on signing.
secp256k1.Point.BASE.precompute(1);

export function identifierOf(address: string): Identifier {
  return { identifier: address.toLowerCase(), identifierKind: ETHEREUM };
}

export function newAccount(): Account {
  const { privateKey: key, address } = addr.random();
  return { key, address: address.toLowerCase(), id: inboxIdOf(address) };
}

export function signerOf({ key, address }: Account): Signer {
  return {
    type: "EOA",
    getIdentifier: () => identifierOf(address),
    signMessage: (text) => Buffer.from(eip191Signer.sign(text, key).slice(2), "hex"),
  };
}

import { KIB } from "@skapi/protocol/units";
import { IDENTITY_API, type IdentityUpdate } from "../identity-api.ts";
import { type Addressed, checkMessageSize, MLS_API } from "../mls-api.ts";
import { readGroupMessage, readKeyPackage, signedInboxOf } from "../mls-framing.ts";
import { SUBSCRIPTIONS } from "../node.ts";
import { GrpcFailure, decode, GRPC, type List, type NodeQuery, Denied } from "../wire.ts";

/** Whom a connection has proved to be. */
export interface Wallet {
  address: string;
  inbox: string;
}

/** What a call would do, as far as the door cares. */
export interface Purpose {
  /** How many messages it stores until their retention ends. */
  messages?: number;
  /** It stores something that is kept for ever. */
  isLasting?: true;
  /** The installation whose key package it replaces. */
  replaces?: Buffer;
  /** The conversations that it writes in. */
  writesIn?: Buffer[];
  readsIn?: Buffer;
}

/** Each several times what the SDK sends. */
const MAX_LASTING_BYTES = 16 * KIB;
const MAX_WELCOME_BYTES = 128 * KIB;
const MAX_ITEMS_WRITTEN = 100;
const MAX_TOPIC_BYTES = 64;

export function forbidden(message: string): GrpcFailure {
  return new GrpcFailure(GRPC.PERMISSION_DENIED, message);
}

function lasting(request: Buffer): Purpose {
  if (request.length > MAX_LASTING_BYTES) throw new Denied("the request is too large");
  return { isLasting: true };
}

function itemsOf<Item>(type: string, request: Buffer): Item[] {
  const { items } = decode(type, request) as List<Item>;
  if (items.length > MAX_ITEMS_WRITTEN) throw new Denied("the request has too many items");
  return items;
}

function writing(topics: Buffer[]): Purpose {
  if (topics.some(({ length }) => length === 0 || length > MAX_TOPIC_BYTES)) {
    throw new Denied("the conversation's id is malformed");
  }
  return { messages: topics.length, writesIn: topics };
}

type Rule = (request: Buffer, wallet: Wallet) => Purpose;
const reading: Rule = () => ({});

/** A call that is not here does not pass, whatever the node behind the door offers. */
const RULES = new Map<string, Rule>([
  [
    `${IDENTITY_API}/PublishIdentityUpdate`,
    (request, wallet) => {
      const intent = lasting(request);
      const { data } = decode("Blob", request) as { data: Buffer };
      const { inbox, actions } = decode("IdentityUpdate", data) as IdentityUpdate;
      // Naming another's address would point look-ups of it at this inbox.
      const addresses = actions.flatMap(({ create, add, revoke }) =>
        [create, add?.member, revoke?.member].map((member) => member?.address),
      );
      if (inbox !== wallet.inbox || addresses.some((one) => one && one !== wallet.address)) {
        throw forbidden("a connection may change only its own inbox");
      }
      return intent;
    },
  ],
  [
    `${MLS_API}/UploadKeyPackage`,
    (request, wallet) => {
      const intent = lasting(request);
      const upload = decode("KeyPackageUpload", request) as { keyPackage: { data: Buffer } | null };
      if (upload.keyPackage === null || signedInboxOf(upload.keyPackage.data) !== wallet.inbox) {
        throw forbidden("a connection may upload only its own key packages");
      }
      return { ...intent, replaces: readKeyPackage(upload.keyPackage.data).installation };
    },
  ],
  [
    `${MLS_API}/SendGroupMessages`,
    (request) =>
      writing(
        itemsOf<{ v1: { data: Buffer } | null }>("GroupInputs", request).map(({ v1 }) => {
          const data = v1?.data ?? Buffer.alloc(0);
          // Another node may take larger ones, of which no page would fit in a reply.
          checkMessageSize(data);
          return readGroupMessage(data).groupId;
        }),
      ),
  ],
  [
    `${MLS_API}/BatchPublishCommitLog`,
    (request) => writing(itemsOf<Addressed>("CommitInputs", request).map(({ topic }) => topic)),
  ],
  [
    `${MLS_API}/SendWelcomeMessages`,
    (request) => {
      // Anyone may write to anyone here, and the recipient has to read it all.
      const welcomes = itemsOf<Record<string, Addressed | null>>("WelcomeInputs", request);
      const isTooLarge = (one: Addressed | null): boolean =>
        one !== null && one.topic.length > MAX_TOPIC_BYTES;
      if (request.length > MAX_WELCOME_BYTES || welcomes.flatMap(Object.values).some(isTooLarge)) {
        throw new Denied("the welcome is too large");
      }
      return { messages: welcomes.length };
    },
  ],
  [
    `${MLS_API}/QueryGroupMessages`,
    (request) => ({ readsIn: (decode("Query", request) as NodeQuery).topic }),
  ],
  ...[
    `${IDENTITY_API}/GetIdentityUpdates`,
    `${IDENTITY_API}/GetInboxIds`,
    `${MLS_API}/FetchKeyPackages`,
    `${MLS_API}/QueryWelcomeMessages`,
    `${MLS_API}/GetNewestGroupMessage`,
    `${MLS_API}/BatchQueryCommitLog`,
    `${MLS_API}/SkapiHasLost`,
    ...SUBSCRIPTIONS.keys(),
  ].map((path) => [path, reading] as const),
]);

/** Throws a `GrpcFailure` for a call that this wallet may not make. */
export function intentOf(path: string, request: Buffer, wallet: Wallet): Purpose {
  const rule = RULES.get(path);
  if (rule === undefined) throw new GrpcFailure(GRPC.UNIMPLEMENTED, "there is no such call");
  return rule(request, wallet);
}

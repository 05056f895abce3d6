import type { RelayStore } from "./store.ts";
import {
  decode,
  encode,
  type Filter,
  type List,
  Denied,
  replyBudget,
  type UnaryCalls,
} from "./wire.ts";

export const IDENTITY_API = "/xmtp.identity.api.v1.IdentityApi";

/** As on the hosted networks. */
const MAX_UPDATES_PER_INBOX = 256;

type Member = { address: string } | null;

export interface IdentityUpdate {
  inbox: string;
  actions: { create: Member; add: { member: Member } | null; revoke: { member: Member } | null }[];
}

/** Signatures are left to clients, which verify a whole log before they trust any of it. */
function publish(store: RelayStore, data: Buffer): void {
  const { inbox, actions } = decode("IdentityUpdate", data) as IdentityUpdate;
  const topic = Buffer.from(inbox);
  if (store.has("identity", topic, data)) return;

  const updates = store.count("identity", topic);
  const creates = actions.some((action) => action.create !== null);
  if (creates && updates > 0) throw new Denied("the inbox already exists");
  if (!creates && updates === 0) throw new Denied("there is no such inbox");
  if (updates >= MAX_UPDATES_PER_INBOX) throw new Denied("inbox log is full");

  store.append("identity", topic, data, (stamp) => encode("IdentityEntry", { ...stamp, data }));
  for (const { create, add, revoke } of actions) {
    const added = (create ?? add?.member)?.address;
    if (added) store.link(added, inbox);
    if (revoke?.member?.address) store.unlink(revoke.member.address, inbox);
  }
}

export function identityCalls(store: RelayStore): UnaryCalls {
  return {
    PublishIdentityUpdate(request) {
      const { data } = decode("Blob", request) as { data: Buffer };
      store.atomically(() => publish(store, data));
      return encode("Empty", {});
    },

    GetIdentityUpdates(request) {
      const counted = replyBudget();
      const items = (decode("Filters", request) as List<Filter>).items.map(({ topic, cursor }) => ({
        topic,
        items: Array.from(store.after("identity", topic, cursor), (entry) =>
          counted(entry.encoded),
        ),
      }));
      return encode("IdentityLogs", { items });
    },

    GetInboxIds(request) {
      const { items } = decode("AddressQueries", request) as List<{ address: string }>;
      return encode("Addresses", {
        items: items.map((query) => ({ ...query, inbox: store.inboxOf(query.address) })),
      });
    },
  };
}

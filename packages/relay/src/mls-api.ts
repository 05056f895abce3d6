import { readGroupMessage, readKeyPackage } from "./mls-framing.ts";
import type { LogKind, RelayStore } from "./store.ts";
import {
  decode,
  encode,
  type List,
  type Paging,
  type NodeQuery,
  Denied,
  replyBudget,
  type UnaryCalls,
} from "./wire.ts";

export const MLS_API = "/xmtp.mls.api.v1.MlsApi";

/** As on the hosted networks, so that what works here works there. */
const MAX_MESSAGE_BYTES = 1_048_214;
const MAX_PAGE_ITEMS = 100;
/** A client refuses a reply over 25 MiB, and would then never get past that page. */
const MAX_PAGE_BYTES = 22 * 1024 * 1024;

/** So many messages always fit in a reply. */
export const SAFE_PAGE_ITEMS = Math.floor(MAX_PAGE_BYTES / MAX_MESSAGE_BYTES);

const ASCENDING = 1;
const DESCENDING = 2;

export interface Addressed {
  topic: Buffer;
  data: Buffer;
}

function page(
  store: RelayStore,
  log: LogKind,
  query: NodeQuery,
): { items: Buffer[]; paging: Paging } {
  const { topic, paging } = query;
  const ascending = log === "commit" || paging?.direction === ASCENDING;
  const limit = Math.min(paging?.limit || MAX_PAGE_ITEMS, MAX_PAGE_ITEMS);
  const entries = ascending
    ? store.after(log, topic, paging?.cursor ?? 0)
    : store.before(log, topic, paging?.cursor || Number.MAX_SAFE_INTEGER);

  const items: Buffer[] = [];
  let bytes = 0;
  let cursor = 0;
  for (const { id, encoded } of entries) {
    items.push(encoded);
    bytes += encoded.length;
    if (items.length === limit || bytes > MAX_PAGE_BYTES) {
      cursor = id;
      break;
    }
  }
  return { items, paging: { direction: ascending ? ASCENDING : DESCENDING, limit, cursor } };
}

export function checkMessageSize(data: Buffer): void {
  if (data.length === 0) throw new Denied("the message is empty");
  if (data.length > MAX_MESSAGE_BYTES) {
    throw new Denied(`the message has ${data.length} bytes, over the ${MAX_MESSAGE_BYTES} allowed`);
  }
}

function newest(store: RelayStore, topic: Buffer, withContent: boolean): Buffer | undefined {
  const [entry] = store.before("group", topic, Number.MAX_SAFE_INTEGER);
  if (entry === undefined || withContent) return entry?.encoded;
  const { v1 } = decode("GroupVersion", entry.encoded) as { v1: object };
  return encode("GroupVersion", { v1: { ...v1, data: undefined, hmac: undefined } });
}

export function mlsCalls(store: RelayStore): UnaryCalls {
  function writeAll<Item>(type: string, write: (item: Item) => void): UnaryCalls[string] {
    return (request) => {
      const { items } = decode(type, request) as List<Item>;
      store.atomically(() => items.forEach(write));
      return encode("Empty", {});
    };
  }

  function query(log: LogKind): UnaryCalls[string] {
    return (request) => encode("Page", page(store, log, decode("Query", request) as NodeQuery));
  }

  return {
    SendGroupMessages: writeAll("GroupInputs", ({ v1 }: { v1: { data: Buffer } | null }) => {
      if (v1 === null) throw new Denied("the message has an unknown version");
      checkMessageSize(v1.data);
      const { groupId: topic, isCommit: commit } = readGroupMessage(v1.data);
      store.append("group", topic, v1.data, (stamp) =>
        encode("GroupVersion", { v1: { ...v1, ...stamp, topic, commit } }),
      );
    }),

    SendWelcomeMessages: writeAll(
      "WelcomeInputs",
      ({ v1, pointer }: Record<"v1" | "pointer", Addressed | null>) => {
        const welcome = v1 ?? pointer;
        if (welcome === null) throw new Denied("the welcome has an unknown version");
        checkMessageSize(welcome.data);
        store.append("welcome", welcome.topic, welcome.data, (stamp) =>
          encode("WelcomeVersion", { [v1 ? "v1" : "pointer"]: { ...welcome, ...stamp } }),
        );
      },
    ),

    BatchPublishCommitLog: writeAll("CommitInputs", (commit: Addressed) => {
      checkMessageSize(commit.data);
      store.append("commit", commit.topic, commit.data, (stamp) =>
        encode("Commit", { ...commit, ...stamp }),
      );
    }),

    QueryGroupMessages: query("group"),
    QueryWelcomeMessages: query("welcome"),

    BatchQueryCommitLog(request) {
      const { items } = decode("Queries", request) as List<NodeQuery>;
      const counted = replyBudget();
      const pages = items.map((one) => {
        const { items, paging } = page(store, "commit", one);
        return { topic: one.topic, items: items.map(counted), paging };
      });
      return encode("CommitPages", { items: pages });
    },

    GetNewestGroupMessage(request) {
      const asked = decode("NewestQuery", request) as { topics: Buffer[]; withContent: boolean };
      const counted = replyBudget();
      const found = new Map<string, Buffer | undefined>();
      const items = asked.topics.map((topic) => {
        const name = topic.toString("hex");
        if (!found.has(name)) found.set(name, newest(store, topic, asked.withContent));
        return { data: counted(found.get(name)) };
      });
      return encode("BlobList", { items });
    },

    /** Not XMTP's. The reply is empty unless the client has seen a later state of this relay. */
    SkapiHasLost(request) {
      const seen = decode("Cursors", request) as { restsOn: number; readTo: number };
      const hasLost = store.hasLost(seen.restsOn) || seen.readTo > store.lastId;
      return encode("Flag", hasLost ? { isSet: true } : {});
    },

    UploadKeyPackage(request) {
      const upload = decode("KeyPackageUpload", request) as { keyPackage: { data: Buffer } | null };
      if (upload.keyPackage === null) throw new Denied("there is no key package");
      const { data } = upload.keyPackage;
      checkMessageSize(data);
      store.putKeyPackage(readKeyPackage(data).installation, data);
      return encode("Empty", {});
    },

    FetchKeyPackages(request) {
      const { items } = decode("Blobs", request) as List<Buffer>;
      const counted = replyBudget();
      const packages = items.map((key) => ({ data: counted(store.keyPackage(key)) }));
      return encode("BlobList", { items: packages });
    },
  };
}

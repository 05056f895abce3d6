import { KIB } from "./units.ts";

// The XMTP SDK reads each message twice, by its stream and by a query, and its own messages too.

/**
 * A gRPC call with this header asks skapi's relay to leave out the `data` of large group messages.
 * Other nodes ignore it. No node stores an empty message, so one that comes empty was abridged.
 */
export const ABRIDGED_HEADER = "skapi-abridged";

/** A smaller message is not worth a round trip of its own. */
export const ABRIDGED_FROM_BYTES: number = 32 * KIB;

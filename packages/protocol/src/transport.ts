import { z } from "zod";

/** The most text that one message may hold. It leaves room for MLS within XMTP's 1,048,214 bytes. */
export const MAX_MESSAGE_BYTES = 1_000_000;

export const InboxId = z.string().regex(/^[0-9a-f]{64}$/);

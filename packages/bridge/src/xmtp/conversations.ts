import { MINUTE } from "@skapi/protocol/units";
import { type Client, type Conversation, Dm, type Group } from "@xmtp/node-sdk";

const ADMIN_ONLY = 1;
const MAX_REMEMBERED = 10_000;

/** The SDK deletes a message's text this long after it arrives. The inbox has it long before. */
const DISAPPEARING = {
  messageDisappearingSettings: { fromNs: 1n, inNs: BigInt(2 * MINUTE) * 1_000_000n },
};

/** Anyone can add a client to any group, so who is in a conversation decides whether it is used. */
export class Conversations {
  readonly #client: Client;
  /** By conversation id, the other member of those that have exactly two. */
  readonly #partners = new Map<string, string>();
  readonly #heardIn = new Set<string>();
  /** By peer. Looking one up again would take the SDK longer than all else that a send does here. */
  readonly #chosen = new Map<string, Conversation>();

  constructor(client: Client) {
    this.#client = client;
  }

  async #partnerIn(conversation: Conversation): Promise<string | undefined> {
    const known = this.#partners.get(conversation.id);
    if (known !== undefined) return known;
    const members = await conversation.members();
    const others = members.filter((member) => member.inboxId !== this.#client.inboxId);
    const partner = members.length === 2 && others.length === 1 ? others[0]?.inboxId : undefined;
    if (this.#partners.size >= MAX_REMEMBERED) this.#partners.clear();
    if (partner !== undefined) this.#partners.set(conversation.id, partner);
    return partner;
  }

  /** Whether what `peer` says in a conversation is meant for us alone. */
  async isBetweenUsAnd(peer: string, conversationId: string): Promise<boolean> {
    const pair = `${conversationId}/${peer}`;
    if (this.#heardIn.has(pair)) return true;
    const conversation = await this.#client.conversations.getConversationById(conversationId);
    if (conversation === undefined) return false;
    // Asked for a DM, the SDK gives the newest of the pair's DMs, which may be a peerless one.
    const isDm = conversation instanceof Dm;
    const partner = isDm ? conversation.peerInboxId : await this.#partnerIn(conversation);
    if (this.#heardIn.size >= MAX_REMEMBERED) this.#heardIn.clear();
    if (partner === peer) this.#heardIn.add(pair);
    // A peer that has reinstalled writes in a new conversation, and is answered there.
    this.#chosen.delete(peer);
    return partner === peer;
  }

  /** A group that only we can change, found again by its name. */
  ownGroup(name: string): Group {
    const { conversations, inboxId } = this.#client;
    return (
      conversations
        .listGroups()
        .find((group) => group.addedByInboxId === inboxId && group.name === name) ??
      conversations.createGroupOptimistic({
        groupName: name,
        permissions: ADMIN_ONLY,
        ...DISAPPEARING,
      })
    );
  }

  async toReach(peer: string): Promise<Conversation> {
    const conversation = this.#chosen.get(peer) ?? (await this.#choose(peer));
    if (this.#chosen.size >= MAX_REMEMBERED) this.#chosen.clear();
    this.#chosen.set(peer, conversation);
    return conversation;
  }

  /** The next send chooses anew. Call it whenever the SDK may have learnt of new conversations. */
  forgetChoices(): void {
    this.#chosen.clear();
  }

  /** A DM or a group of our own, so that nobody can add a third member after we have looked. */
  async #choose(peer: string): Promise<Conversation> {
    const dm = this.#client.conversations.getDmByInboxId(peer);
    if (dm !== undefined && (await this.#partnerIn(dm)) === peer) return dm;

    if (dm === undefined) {
      // Fails on an unknown inbox or a dead node before anything is left behind.
      await this.#client.preferences.fetchInboxStates([peer]);
      const made = await this.#client.conversations.createDm(peer, DISAPPEARING);
      if ((await this.#partnerIn(made)) === peer) return made;
    }

    // A `createDm` that failed half-way has left a DM without the peer, which nothing can mend.
    const group = this.ownGroup(peer);
    if ((await this.#partnerIn(group)) !== peer) await group.addMembers([peer]);
    if ((await this.#partnerIn(group)) !== peer) throw new Error("the peer cannot be added");
    return group;
  }
}

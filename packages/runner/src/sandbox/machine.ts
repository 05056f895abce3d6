import { KIB } from "@skapi/protocol/units";
import { type JSValueHandle, MAX_STACK_SIZE, QuickJS } from "quickjs-wasi";
import { type SandboxGuest, GUEST_SOURCE } from "./guest.ts";
import type { EngineCode, Image } from "./messages.ts";

/** Heap that every call starts with. One that needs no more can be rewound afterwards. */
const SPARE_HEAP_BYTES = 512 * KIB;
const WASM_PAGE_BYTES = 64 * KIB;
const ZEROS = new Uint8Array(16 * KIB);
const EBADF = 8;
const GUEST = Symbol.for("skapi.guest");

export interface Host {
  receive(kind: string, text: string, stack: string): void;
  /** Asked now and then while code runs. True stops it, and the code cannot catch that. */
  isOver(): boolean;
}

/**
 * One QuickJS instance, with the guest installed. Between stints all of a call's state is in the
 * instance's memory, so overwriting that swaps one call for another, or for none. That is far
 * quicker than a new instance.
 */
export class Machine {
  readonly vm: QuickJS;
  readonly memoryLimit: number;
  readonly #memory: { buffer: ArrayBuffer; grow(pages: number): number };
  readonly #blank: Uint8Array;
  /** The addresses that are kept outside the memory. Every machine is built alike, so has the same. */
  readonly #layout: string;

  private constructor(vm: QuickJS, memoryLimit: number, host: Host) {
    const send = vm.newFunction("send", (...args) => {
      const [kind = "", text = "", stack = ""] = args.map((arg) => arg.toString());
      host.receive(kind, text, stack);
      return vm.undefined;
    });
    const constants = [vm.global, vm.undefined, vm.null, vm.true, vm.false].map(({ ptr }) => ptr);
    const guest = vm.callFunction(vm.evalCode(GUEST_SOURCE, "skapi"), vm.undefined, send);
    vm.defineProp(vm.global, vm.hostToHandle(GUEST), guest);
    vm.newArrayBuffer(new Uint8Array(SPARE_HEAP_BYTES / 2)).dispose();

    const { memory, ...addresses } = vm.snapshot();
    this.vm = vm;
    this.memoryLimit = memoryLimit;
    this.#memory = vm._getExports().memory;
    this.#blank = memory;
    this.#layout = JSON.stringify([addresses, constants]);
  }

  static async open(code: EngineCode, memoryLimit: number, host: Host): Promise<Machine> {
    const vm = await QuickJS.create({
      ...code,
      memoryLimit,
      maxStackSize: MAX_STACK_SIZE,
      interruptHandler: () => host.isOver(),
      timezoneOffset: 0,
      // The engine's only way out, besides the clock and random bytes.
      wasi: () => ({ fd_write: () => EBADF }),
    });
    return new Machine(vm, memoryLimit, host);
  }

  get memoryBytes(): number {
    return this.#memory.buffer.byteLength;
  }

  /** Calls the guest, and then runs the promise jobs that this gave rise to. */
  invoke(method: keyof SandboxGuest, ...args: (string | number | JSValueHandle)[]): number {
    const { vm } = this;
    const result = vm.withScope(() => {
      const guest = vm.getProp(vm.global, vm.hostToHandle(GUEST));
      const handles = args.map((arg) => (typeof arg === "object" ? arg : vm.hostToHandle(arg)));
      return vm.callFunction(guest.getProp(method), guest, ...handles).toNumber();
    });
    vm.executePendingJobs();
    return result;
  }

  /** Leaves no byte of the last call. False if it cannot, since memory does not shrink. */
  rewind(): boolean {
    if (this.#blank.length !== this.memoryBytes) return false;
    new Uint8Array(this.#memory.buffer).set(this.#blank);
    return true;
  }

  save(): Image {
    const memory = Buffer.from(this.#memory.buffer);
    const blockAt = (at: number): Buffer => memory.subarray(at, at + ZEROS.length);
    const all = Array.from({ length: memory.length / ZEROS.length }, (_, at) => at * ZEROS.length);
    const offsets = all.filter((at) => !blockAt(at).equals(ZEROS));
    const blocks = new Uint8Array(offsets.length * ZEROS.length);
    for (const [index, at] of offsets.entries()) blocks.set(blockAt(at), index * ZEROS.length);
    return { layout: this.#layout, size: memory.length, offsets, blocks };
  }

  /** Takes up a call that any machine has saved. This one must be blank. */
  load({ layout, size, offsets, blocks }: Image): void {
    if (layout !== this.#layout) throw new Error("The call was parked by a different engine.");
    new Uint8Array(this.#memory.buffer).fill(0);
    this.#memory.grow((size - this.memoryBytes) / WASM_PAGE_BYTES);
    const memory = new Uint8Array(this.#memory.buffer);
    for (const [index, at] of offsets.entries()) {
      memory.set(blocks.subarray(index * ZEROS.length, (index + 1) * ZEROS.length), at);
    }
  }
}

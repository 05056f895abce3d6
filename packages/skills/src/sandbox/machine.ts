import {
  type HostFunction,
  type JSValueHandle,
  MAX_STACK_SIZE,
  QuickJS,
  type QuickJSOptions,
  type Snapshot,
} from "quickjs-wasi";
import { type Guest, GUEST_SOURCE } from "./guest.ts";
import type { EngineCode } from "./messages.ts";

/** Heap that every call starts with. One that needs no more can be rewound afterwards. */
const SPARE_HEAP_BYTES = 1024 * 1024;
const GUEST = Symbol.for("skapi.guest");

type Receiver = (kind: string, text: string, stack: string) => void;

/** One QuickJS instance, with the guest installed. */
export class Machine {
  readonly vm: QuickJS;
  readonly memoryLimit: number;
  readonly #memory: { buffer: ArrayBuffer };
  /** Its memory before any handler ran. A restored machine has none. */
  #blank: Uint8Array | undefined;

  private constructor(vm: QuickJS, memory: { buffer: ArrayBuffer }, memoryLimit: number) {
    this.vm = vm;
    this.#memory = memory;
    this.memoryLimit = memoryLimit;
  }

  /** A new machine, or one that goes on from where a parked call stopped. */
  static async open(
    code: EngineCode,
    memoryLimit: number,
    receive: Receiver,
    parked?: Snapshot,
  ): Promise<Machine> {
    let memory = { buffer: new ArrayBuffer() };
    const options: QuickJSOptions = {
      ...code,
      memoryLimit,
      maxStackSize: MAX_STACK_SIZE,
      timezoneOffset: 0,
      wasi: (given: typeof memory) => {
        memory = given;
        // The engine's only way out besides the clock and random bytes. 8 is EBADF.
        return { fd_write: () => 8 };
      },
    };
    const vm = await (parked ? QuickJS.restore(parked, options) : QuickJS.create(options));
    const send: HostFunction = (...args) => {
      const [kind = "", text = "", stack = ""] = args.map((arg) => arg.toString());
      receive(kind, text, stack);
      return vm.undefined;
    };
    const machine = new Machine(vm, memory, memoryLimit);
    if (parked) vm.registerHostCallback("send", send);
    else machine.#install(send);
    return machine;
  }

  get memoryBytes(): number {
    return this.#memory.buffer.byteLength;
  }

  /** Calls the guest, and then runs the promise jobs that this gave rise to. */
  invoke(method: keyof Guest, ...args: (string | number | JSValueHandle)[]): number {
    const { vm } = this;
    const result = vm.withScope(() => {
      const guest = vm.getProp(vm.global, vm.hostToHandle(GUEST));
      const handles = args.map((arg) => (typeof arg === "object" ? arg : vm.hostToHandle(arg)));
      return vm.callFunction(guest.getProp(method), guest, ...handles).toNumber();
    });
    vm.executePendingJobs();
    return result;
  }

  /**
   * Overwrites all of its memory with the blank image, which is far quicker than a new instance
   * and leaves as little of the last call. False if it cannot: memory does not shrink.
   */
  rewind(): boolean {
    if (this.#blank?.length !== this.memoryBytes) return false;
    new Uint8Array(this.#memory.buffer).set(this.#blank);
    return true;
  }

  #install(send: HostFunction): void {
    const { vm } = this;
    const install = vm.evalCode(GUEST_SOURCE, "skapi");
    const guest = vm.callFunction(install, vm.undefined, vm.newFunction("send", send));
    vm.defineProp(vm.global, vm.hostToHandle(GUEST), guest);
    vm.newArrayBuffer(new Uint8Array(SPARE_HEAP_BYTES / 2)).dispose();
    // The library makes these handles on first use and keeps them, so they must be in the image.
    for (const constant of [null, true, false]) vm.hostToHandle(constant);
    this.#blank = vm.snapshot().memory;
  }
}

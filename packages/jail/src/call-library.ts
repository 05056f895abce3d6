// Neither bash nor Node can make a system call of its own choosing, but both can load a library,
// and skapi is installed with no compiler. So this writes one that makes a few calls as it loads.

import type { Processor } from "./seccomp.ts";

export interface SystemCall extends Record<Processor, number> {
  /** The first argument. */
  first: number | string;
  /** Up to two more, each under 65,536. The rest are zero. */
  more?: number[];
}

interface Assembler {
  elfMachine: number;
  /** Makes the call, and ends the process unless it returns 0. */
  call(number: number, first: Buffer, more: number[]): Buffer[];
  firstIs(value: number): Buffer;
  /** The first argument points this many bytes before the instruction. */
  firstPointsBack(distance: number): Buffer;
  done: Buffer;
}

function fields(bytes: 2 | 4 | 8, ...values: number[]): Buffer {
  return Buffer.concat(
    values.map((value) => {
      const field = Buffer.alloc(8);
      field.writeBigInt64LE(BigInt(value));
      return field.subarray(0, bytes);
    }),
  );
}

const x64 = (opcode: string, ...operands: number[]): Buffer =>
  Buffer.concat([Buffer.from(opcode, "hex"), fields(4, ...operands)]);
const movz = (register: number, value: number): Buffer =>
  fields(4, 0xd2800000 + value * 32 + register);

const ASSEMBLERS: Record<Processor, Assembler> = {
  x64: {
    elfMachine: 62,
    firstIs: (value) => x64("bf", value), // mov edi
    firstPointsBack: (distance) => x64("488d3d", -distance - 7), // lea rdi, [rip - …]
    call: (number, first, [second = 0, third = 0]) => [
      first,
      x64("be", second), // mov esi
      x64("ba", third), // mov edx
      x64("41ba", 0), // mov r10d
      x64("41b8", 0), // mov r8d
      x64("b8", number), // mov eax
      x64("0f05"), // syscall
      x64("85c07402"), // test eax, eax; jz over the next
      x64("0f0b"), // ud2
    ],
    done: x64("c3"), // ret
  },
  arm64: {
    elfMachine: 183,
    // movz x0; movk x0, lsl 16
    firstIs: (value) =>
      Buffer.concat([movz(0, value & 0xffff), fields(4, 0xf2a00000 + (value >> 16) * 32)]),
    firstPointsBack: (distance) => fields(4, 0x10000000 + ((-distance / 4) & 0x7ffff) * 32), // adr x0
    call: (number, first, [second = 0, third = 0]) => [
      first,
      ...[second, third, 0, 0].map((value, at) => movz(at + 1, value)),
      movz(8, number),
      fields(4, 0xd4000001), // svc 0
      fields(4, 0xb4000040), // cbz x0, over the next
      fields(4, 0), // udf
    ],
    done: fields(4, 0xd65f03c0), // ret
  },
};

/** Where each part lies in the file. Those that are not written stay zero, which means empty. */
const AT = {
  segments: 64,
  dynamic: 288,
  hash: 400,
  symbols: 416,
  names: 440,
  texts: 448,
  code: 512,
};
/** The file is mapped twice: to run, and from here for the loader to write to. */
const WRITABLE = 0x10000;
const [LOAD, DYNAMIC, STACK] = [1, 2, 0x6474e551];
const [READ_AND_RUN, READ_AND_WRITE] = [5, 6];
const [HASH, STRTAB, SYMTAB, STRSZ, SYMENT, INIT] = [4, 5, 6, 10, 11, 12];

function segment(type: number, rights: number, offset: number, at: number, size: number): Buffer {
  const alignment = type === LOAD ? WRITABLE : 8;
  return Buffer.concat([fields(4, type, rights), fields(8, offset, at, at, size, size, alignment)]);
}

/** An ELF shared object with no symbols, whose initialiser makes the calls in order. */
export function libraryCalling(calls: readonly SystemCall[], machine: Processor): Buffer {
  const assembler = ASSEMBLERS[machine];
  const head = Buffer.alloc(AT.code);
  let file = head;
  let textAt = AT.texts;
  for (const { [machine]: number, first, more = [] } of calls) {
    const loadFirst =
      typeof first === "number"
        ? assembler.firstIs(first)
        : assembler.firstPointsBack(file.length - textAt);
    if (typeof first === "string") textAt += 4 * Math.ceil((file.write(first, textAt) + 1) / 4);
    file = Buffer.concat([file, ...assembler.call(number, loadFirst, more)]);
  }
  file = Buffer.concat([file, assembler.done]);
  Buffer.concat([
    Buffer.from("\x7fELF\x02\x01\x01".padEnd(16, "\0")), // 64 bits, little-endian
    fields(2, 3, assembler.elfMachine), // a shared object
    fields(4, 1),
    fields(8, 0, AT.segments, 0),
    fields(2, 0, 0, 64, 56, 4, 64, 0, 0), // the sizes of headers, and four segments
    segment(LOAD, READ_AND_RUN, 0, 0, file.length),
    segment(LOAD, READ_AND_WRITE, 0, WRITABLE, file.length),
    segment(DYNAMIC, READ_AND_WRITE, AT.dynamic, WRITABLE + AT.dynamic, AT.hash - AT.dynamic),
    segment(STACK, READ_AND_WRITE, 0, 0, 0),
    fields(8, INIT, AT.code, HASH, AT.hash, SYMTAB, AT.symbols, SYMENT, 24),
    fields(8, STRTAB, AT.names, STRSZ, 1, 0, 0),
    fields(4, 1, 1), // one empty bucket
  ]).copy(file);
  return file;
}

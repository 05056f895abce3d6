import { constants } from "node:os";

const { EPERM, ENOSYS, EOPNOTSUPP } = constants.errno;

interface Refusal {
  x64: number;
  arm64?: number;
  errno: number;
}

/** A program could leave a link to the skill's files where its script reads next. */
const REFUSED_TO_SCRIPTS: Record<string, Refusal> = {
  symlink: { x64: 88, errno: EPERM },
  symlinkat: { x64: 266, arm64: 36, errno: EPERM },
  // With a script's capability, it would open a file by its number.
  open_by_handle_at: { x64: 304, arm64: 265, errno: EPERM },
};

/** The system calls that namespaces do not make safe, by their numbers. */
const REFUSED: Record<string, Refusal> = {
  // They give each mount's path on the owner's disk.
  statmount: { x64: 457, arm64: 457, errno: ENOSYS },
  listmount: { x64: 458, arm64: 458, errno: ENOSYS },
  // It would carry out the other calls past this filter.
  io_uring_setup: { x64: 425, arm64: 425, errno: ENOSYS },
  // The owner's keyrings are inherited.
  add_key: { x64: 248, arm64: 217, errno: ENOSYS },
  request_key: { x64: 249, arm64: 218, errno: ENOSYS },
  keyctl: { x64: 250, arm64: 219, errno: ENOSYS },
  // The jail's first process ends the others, so nothing may take it over.
  ptrace: { x64: 101, arm64: 117, errno: EPERM },
  process_vm_writev: { x64: 311, arm64: 271, errno: EPERM },
  // Memory that belongs to no process, which the watchdog would miss.
  shmget: { x64: 29, arm64: 194, errno: ENOSYS },
  msgget: { x64: 68, arm64: 186, errno: ENOSYS },
  memfd_create: { x64: 319, arm64: 279, errno: ENOSYS },
  // It takes any amount of disk in an instant. The C library falls back to writing.
  fallocate: { x64: 285, arm64: 47, errno: EOPNOTSUPP },
};

const MACHINES = {
  x64: { audit: 0xc000003e, socket: 41 },
  arm64: { audit: 0xc00000b7, socket: 198 },
};
export type Processor = keyof typeof MACHINES;

/** A virtual machine's line to its host, which no network namespace cuts. */
const AF_VSOCK = 40;
/** From here on the numbers are those of another calling convention, x32. */
const FOREIGN_CALLS = 0x40000000;

const OFFSETS = { call: 0, machine: 4, firstArgument: 16 };
type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number];

const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const skipIf = (value: number): Instruction => [0x15, 1, 0, value];
const skipUnless = (value: number, count = 1): Instruction => [0x15, 0, count, value];
const skipIfBelow = (value: number): Instruction => [0x35, 0, 1, value];
const refuse = (errno: number): Instruction => [0x06, 0, 0, 0x00050000 + errno];
const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];

export function isMachine(arch: string): arch is Processor {
  return Object.hasOwn(MACHINES, arch);
}

/** A classic BPF program, as bubblewrap's `--seccomp` takes it. */
export function systemCallFilter(machine: Processor, isScript: boolean): Buffer {
  const { audit, socket } = MACHINES[machine];
  const program = [
    load(OFFSETS.machine),
    skipIf(audit),
    refuse(ENOSYS),
    load(OFFSETS.call),
    skipIfBelow(FOREIGN_CALLS),
    refuse(ENOSYS),
    ...Object.values({ ...REFUSED, ...(isScript && REFUSED_TO_SCRIPTS) }).flatMap(
      ({ [machine]: call, errno }) => (call === undefined ? [] : [skipUnless(call), refuse(errno)]),
    ),
    skipUnless(socket, 3),
    load(OFFSETS.firstArgument),
    skipUnless(AF_VSOCK),
    refuse(EPERM),
    ALLOW,
  ];
  return assembled(program);
}

/** For a program to put on top of a script's filter. It is then told that a link was made, and none is. */
export function pretendLinksFilter(machine: Processor): Buffer {
  const calls = ["symlink", "symlinkat"].flatMap(
    (name) => REFUSED_TO_SCRIPTS[name]?.[machine] ?? [],
  );
  const pretences = calls.flatMap((call) => [skipUnless(call), refuse(0)]);
  return assembled([load(OFFSETS.call), ...pretences, ALLOW]);
}

function assembled(program: readonly Instruction[]): Buffer {
  const bytes = Buffer.alloc(program.length * 8);
  for (const [at, [code, ifTrue, ifFalse, operand]] of program.entries()) {
    bytes.writeUInt16LE(code, at * 8);
    bytes.set([ifTrue, ifFalse], at * 8 + 2);
    bytes.writeUInt32LE(operand, at * 8 + 4);
  }
  return bytes;
}

import { type StatsFs, statfsSync, unlinkSync, writeFileSync } from "node:fs";
import { statfs } from "node:fs/promises";
import { join } from "node:path";
import { causeOf, codeOf } from "../../base/errors.ts";
import { runProgram } from "../../base/process.ts";
import { MIB } from "../limits.ts";
import { MachineFault } from "./machine-fault.ts";

type Room = Readonly<{ bytes: number; inodes: number }>;

/** File systems refuse writes a little before the last block is gone. */
const FULL: Room = { bytes: MIB / 4, inodes: 4 };
/** A compiler that runs out of room removes what it wrote, and so leaves this much. */
const NEARLY_FULL: Room = { bytes: 32 * MIB, inodes: 256 };
const LOOK_INTERVAL_MS = 20;
const NO_ROOM = /No space left on device|quota exceeded/i;
/** More than a file system keeps inside an inode. */
const PROBE = Buffer.alloc(4096, "probe");

/** Notices when the disk that holds a sandbox's `folder` has no room for the agent. */
export class DiskHealth {
  /** Whether the agent knows the words for a full disk, so that they prove nothing in its output. */
  #mayFeign = false;
  #hasCompiled = false;

  constructor(
    private readonly folder: string,
    private readonly capBytes: number,
    /** All that its commands have written, to files that are gone too. */
    private readonly writtenBytes: () => number,
  ) {}

  /** Throws if the disk is full before, while or after `execute` runs `command`, unless the agent filled it. */
  async during<T extends { output: string }>(
    command: string,
    execute: () => Promise<T>,
    innerOutput?: () => string,
  ): Promise<T> {
    this.#mayFeign ||= NO_ROOM.test(command) || /\/dev\/full|ENOSPC/.test(command);
    this.#hasCompiled ||= innerOutput !== undefined || /\b(cargo|rustc)\b/.test(command);
    let least = roomOf(statfsSync(this.folder));
    await this.#blame(shortage(least, FULL));
    const note = (stats: StatsFs): void => {
      const { bytes, inodes } = roomOf(stats);
      least = { bytes: Math.min(least.bytes, bytes), inodes: Math.min(least.inodes, inodes) };
    };
    const look = (): Promise<void> => statfs(this.folder).then(note, () => {});
    const timer = setInterval(look, LOOK_INTERVAL_MS);
    const result = await execute().finally(() => clearInterval(timer));
    note(statfsSync(this.folder));
    const hasComplained = !this.#mayFeign && NO_ROOM.test(result.output + (innerOutput?.() ?? ""));
    await this.#blame(shortage(least, hasComplained ? NEARLY_FULL : FULL) ?? refusalToWrite(this.folder, PROBE));
    return result;
  }

  async #blame(problem: string | undefined): Promise<void> {
    if (problem === undefined || (await this.#isFilledByAgent())) return;
    throw new MachineFault(`The sandbox could not write: ${problem}.`);
  }

  /** The agent is to blame if it passed its cap, or took most of the disk with anything but cargo's output. */
  async #isFilledByAgent(): Promise<boolean> {
    const { blocks, bsize, files } = statfsSync(this.folder);
    const [kibibytes, built, inodes] = await Promise.all([
      diskUsage("-k", this.folder),
      diskUsage("-k", join(this.folder, "workspace", "target")),
      diskUsage("--inodes", this.folder),
    ]);
    const holdsMost = (held: number, all: number): boolean => all > 0 && held > all / 2;
    const passedCap = kibibytes * 1024 > this.capBytes;
    const taken = Math.max((kibibytes - built) * 1024, this.#hasCompiled ? 0 : this.writtenBytes());
    return passedCap || holdsMost(taken, blocks * bsize) || holdsMost(inodes, files);
  }
}

/** Why attempts cannot begin in `folder`, if they cannot. It asks for enough that they do not fail again at once. */
export function lackOfRoom(folder: string): string | undefined {
  const room = roomOf(statfsSync(folder));
  return shortage(room, { bytes: 4 * MIB, inodes: 64 }) ?? refusalToWrite(folder, Buffer.alloc(MIB, "probe"));
}

/** A file system that does not count blocks or inodes reports a total of 0. */
function roomOf({ blocks, bavail, bsize, files, ffree }: StatsFs): Room {
  return { bytes: blocks > 0 ? bavail * bsize : Infinity, inodes: files > 0 ? ffree : Infinity };
}

function shortage(room: Room, needed: Room): string | undefined {
  if (room.bytes < needed.bytes) return "the disk is full";
  return room.inodes < needed.inodes ? "the disk is out of inodes" : undefined;
}

/** Only a write shows a quota, or a disk that has failed. */
function refusalToWrite(folder: string, content: Buffer): string | undefined {
  const probe = join(folder, "probe");
  try {
    writeFileSync(probe, content);
    unlinkSync(probe);
    return undefined;
  } catch (error) {
    // Node 20 has no name for EDQUOT.
    return /EDQUOT|-122/.test(codeOf(error) ?? "") ? "the disk quota is used up" : causeOf(error).replace(probe, "");
  }
}

export async function diskUsage(unit: string, folder: string): Promise<number> {
  return Number.parseInt((await runProgram("du", ["-s", unit, folder])).stdout, 10) || 0;
}

import { constants, existsSync, realpathSync, statSync } from "node:fs";
import { copyFile, symlink } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { digestOf } from "../../base/hash.ts";
import { cachePath } from "../../base/paths.ts";
import type { Scratch } from "../scratch.ts";
import { writeTree } from "../write-tree.ts";
import { identityFiles } from "./backend.ts";

/** All of the host's programs that an agent gets. A list of what is allowed keeps out analysers that we never heard of. */
const PROGRAMS = `
  bash sh env [ test true false echo printf sleep timeout nice nohup setsid time kill pkill pgrep ps free nproc
  ls dir cat tac head tail nl wc cut paste join comm sort uniq tr tee split fold fmt expand rev column seq yes shuf expr
  cp mv rm ln mkdir rmdir mkfifo mktemp touch chmod install truncate dd du df stat sync readlink realpath basename dirname
  pwd id whoami groups uname hostname date printenv which getconf od xxd hexdump base64 md5sum sha1sum sha256sum cksum
  grep egrep fgrep rg sed awk find xargs diff cmp patch file tree jq bc tar gzip gunzip zcat xz git perl python3
  cc c++ cpp gcc g++ as ld ld.bfd ar ranlib nm strip objcopy make cmake pkg-config pkgconf nasm m4 ldd`
  .trim()
  .split(/\s+/);

const LAYOUT_VERSION = 2;
const LIBRARY_INDEX = "/etc/ld.so.cache";
const SETTINGS = identityFiles({ uid: 1000, gid: 1000 });

/** `restore` makes the folder again if it has lost files. */
type SystemPrograms = Readonly<{ folder: string; restore(): Promise<void> }>;

/** A cached folder with the sandbox's `bin/` and `etc/`. It is made anew when the host's programs change. */
export async function systemPrograms(scratch: Scratch): Promise<SystemPrograms> {
  const found = PROGRAMS.flatMap((name) => {
    const path = [join("/usr/bin", name), join("/bin", name)].find(existsSync);
    return path === undefined ? [] : [{ name, file: realpathSync(path) }];
  });
  const indexes = [LIBRARY_INDEX].filter(existsSync);
  const stamps = [...found.map(({ file }) => file), ...indexes].map((file) => statSync(file).ctimeMs);
  const path = cachePath("programs", digestOf(JSON.stringify([LAYOUT_VERSION, found, stamps, SETTINGS])).slice(0, 16));
  const restore = () =>
    scratch.cached(path, async (folder) => {
      const bin = join(folder, "bin");
      writeTree(bin, []);
      writeTree(join(folder, "etc"), SETTINGS);
      for (const file of indexes) await copyFile(file, join(folder, file));
      for (const { name, file } of found) await addProgram(bin, name, file);
    });
  await restore();
  return { folder: path, restore };
}

async function addProgram(bin: string, name: string, file: string): Promise<void> {
  // One that lives elsewhere may look for its parts beside itself.
  if (!["/usr/bin", "/bin"].includes(dirname(file))) return symlink(file, join(bin, name));
  const copy = join(bin, basename(file));
  if (!existsSync(copy)) await copyFile(file, copy, constants.COPYFILE_FICLONE);
  if (name !== basename(file) && !existsSync(join(bin, name))) await symlink(basename(file), join(bin, name));
}

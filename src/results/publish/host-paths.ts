import type { Message } from "../store/record.ts";

const MOUNT_COMMAND = /mountinfo|mountstats|findmnt|\/mounts\b|\/etc\/mtab|(?:^|["&|;]|\\n) *(?:mount|df)(?![\w.:(-])/;
const MOUNTINFO_LINE = /^[\d\t :]*\d+:\d+ \/\S* \/\S* r[ow]\b/m;
const OUR_CACHE = /\/mizan\/(?:programs|scratch|vendored|builds|cargo-sources)\//;
/** What every sandbox has, on any machine. */
const SANDBOX_PATH = new RegExp(
  `^/(?:${[
    "(?:workspace|deps|home/agent|proc|sys|etc|bin|lib|lib64|usr/(?:bin|lib|lib64|libexec|include|share|local/cargo))(?:/.*)?",
    "(?:dev/)?(?:null|zero|full|random|urandom|tty|pts|shm)",
    "tmp|dev|usr|home|newroot|",
  ].join("|")})$`,
);
/** A word that may be a path. The kernel writes a space as `\040`. An escape such as `\n` is not part of the word. */
const WORD = /\\[nrt]|(?:[^\s"'`\\,:;()[\]{}<>|=*]|\\{1,2}040)+/g;
/** A mount's device and options, which can name a volume or a server: in mountinfo, /proc/mounts, `mount` and `df`. */
const DEVICES: readonly (readonly [RegExp, string])[] = [
  [/( r[ow]\b\S*(?: \S+){0,4} - \S+) \S+ r[ow]\b\S*/g, "$1 [device]"],
  [/^\S+( \/\S* \S+ r[ow])\b\S* 0 0$/gm, "[device]$1"],
  [/^\S+( on \/\S* type \S+) \(.*\)$/gm, "[device]$1"],
  [/^\S+( +(?:\S+ +){3,4}\d+% +\/)/gm, "[device]$1"],
];

type Work = Readonly<{ messages: readonly Message[]; answer: string | null; proof?: string }>;

/**
 * An attempt's texts without the folders of the machine that made it. A list of mounts shows those, so in one only the
 * sandbox's own paths are kept. Other text changes only where it repeats a folder that such an output gave away.
 */
export function withoutHostPaths({ messages, ...files }: Work): Work {
  const paths = new HostPaths();
  let calls = new Map<string, unknown>();
  const withCleanOutputs = messages.map((message) => {
    if (message.role === "assistant") calls = new Map(message.calls.map(({ id, input }) => [id, input]));
    if (message.role !== "tool") return message;
    const { text, callId } = message;
    const listsMounts = MOUNT_COMMAND.test(JSON.stringify(calls.get(callId) ?? "")) || MOUNTINFO_LINE.test(text);
    if (listsMounts) return { ...message, text: paths.hideAll(withoutDevices(text)) };
    return OUR_CACHE.test(text) ? { ...message, text: paths.hideCache(text) } : message;
  });
  if (paths.isEmpty) return { messages: withCleanOutputs, ...files };
  const hide = (_: string, value: unknown) => (typeof value === "string" ? paths.hideKnown(value) : value);
  return JSON.parse(JSON.stringify({ messages: withCleanOutputs, ...files }, hide));
}

function withoutDevices(text: string): string {
  return DEVICES.reduce((cleaned, [pattern, replacement]) => cleaned.replace(pattern, replacement), text);
}

/** The host's paths that one attempt saw. */
class HostPaths {
  private readonly numbers = new Map<string, number>();
  /** The first two parts of each, such as `/home/name`. */
  private readonly roots = new Set<string>();

  get isEmpty(): boolean {
    return this.roots.size === 0;
  }

  hideAll(text: string): string {
    return this.hide(text, (word) => OUR_CACHE.test(word) || isForeign(word));
  }

  hideCache(text: string): string {
    return this.hide(text, (word) => OUR_CACHE.test(word));
  }

  hideKnown(text: string): string {
    return this.hide(text, (word) => isForeign(word) && this.roots.has(rootOf(word) ?? ""));
  }

  /** Paths that differ keep differing, and JSON stays JSON, so an answer scores as it did. */
  private hide(text: string, isPrivate: (word: string) => boolean): string {
    return text.replace(WORD, (word) => {
      if (!isPrivate(word)) return word;
      const root = rootOf(word);
      if (root !== undefined) this.roots.add(root);
      if (!this.numbers.has(word)) this.numbers.set(word, this.numbers.size + 1);
      return `/[host path ${this.numbers.get(word)}]`;
    });
  }
}

function isForeign(word: string): boolean {
  return /^\/[^/]/.test(word) && !SANDBOX_PATH.test(word);
}

/** Up to a space, however that is spelled, and without the full stop of a sentence. */
function rootOf(path: string): string | undefined {
  return /^\/[^/]+\/[^/\\]*[^/\\.!?]/.exec(path)?.[0];
}

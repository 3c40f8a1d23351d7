import { homedir, hostname, userInfo } from "node:os";

/** Takes what names the user's machine or account out of a text. `command` is what printed it, if a command did. */
export type Redact = (text: string, command?: string) => string;

const HIDDEN = "[host]";
/** The fourth field of a line of `mountinfo` is the host's path. This also finds one that `cut` has shortened. */
const MOUNT_ROOT = /(\b\d+ \d+ \d+:\d+ )\/\S+/g;
const CUT = /(\n\[\.\.\. \d+ bytes of output left out \.\.\.\]\n)/;
/** From here on, a path differs from one sandbox to the next. */
const RANDOM_END = /(?<=\/mizan)\/(scratch|programs)\/.*|\/[0-9a-f]{32,}.*/;
const PLAIN_DEVICE = /^\/dev\/[a-z]+[\dnp-]*$/;
const TELLING_OPTION = /^(\w*addr|user(name)?|domain)=|=.*\//;
/** These tell nothing, and mean something else in a sandbox. */
const COMMON_NAME = /^\/?(root|agent|nobody|user|sandbox|localhost|home\/agent|tmp|)$/;

/**
 * The kernel shows every process where its mounts come from, and Rust does not work without `/proc`. So those names
 * are replaced in what a command prints. `mountinfo` is what a sandbox of the same back end was shown.
 */
export function redactor(mountinfo: string, others: readonly string[]): Redact {
  const names = [...new Set([...namesIn(mountinfo), ...others])]
    .flatMap((name) => [name, unescaped(name)])
    .filter((name) => name.length > 1)
    .sort((a, b) => b.length - a.length);
  const words = [homedir(), accountName(), hostname()].filter((word) => !COMMON_NAME.test(word));
  const anyName = anyOf(names);
  const anyWord = new RegExp(`(?<![A-Za-z0-9])(${anyOf(words).source})(?![A-Za-z0-9])`, "g");
  return (text, command = "") => {
    const hidden = withoutSplitNames(text.replace(MOUNT_ROOT, `$1${HIDDEN}`).replace(anyName, HIDDEN), names);
    // A short name may also be a word in the sample, which has to stay as it is.
    return /\/proc\/|mountinfo/.test(command) ? hidden.replace(anyWord, HIDDEN) : hidden;
  };
}

function namesIn(mountinfo: string): string[] {
  return mountinfo.split("\n").flatMap((line) => {
    const [mount = "", fileSystem = ""] = line.split(" - ");
    const [, , , root = "", target] = mount.split(" ");
    const [, source = "", options = ""] = fileSystem.split(" ");
    const isOwnPath = root !== target && /^\/(?!usr\/)[^/]+\//.test(root);
    return [
      ...(isOwnPath ? [root.replace(RANDOM_END, "")].filter((path) => path.lastIndexOf("/") > 0) : []),
      ...(/[/:]/.test(source) && !PLAIN_DEVICE.test(source) ? [source] : []),
      ...options
        .split(",")
        .filter((option) => TELLING_OPTION.test(option))
        .flatMap((option) => option.split(/:(?=\/)/))
        .map((option) => option.replace(RANDOM_END, "")),
    ];
  });
}

/** Long output is cut in the middle, maybe through a name. */
function withoutSplitNames(text: string, names: readonly string[]): string {
  const [head = "", cut, ...rest] = text.split(CUT);
  if (cut === undefined) return text;
  const tail = rest.join("");
  let [before, after] = [0, 0];
  for (const name of names) {
    for (let length = 3; length < name.length; length++) {
      if (head.endsWith(name.slice(0, length))) before = Math.max(before, length);
      if (tail.startsWith(name.slice(-length))) after = Math.max(after, length);
    }
  }
  return head.slice(0, head.length - before) + cut + tail.slice(after);
}

function unescaped(name: string): string {
  return name.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
}

function anyOf(texts: readonly string[]): RegExp {
  return new RegExp(texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|") || "(?!)", "g");
}

function accountName(): string {
  try {
    return userInfo().username;
  } catch {
    // An account in a container may have no name.
    return "";
  }
}

import type { EvaluationSnapshot } from "../base/reporter.ts";

const FRAME_MS = 250;

/** Keeps the latest snapshot on the terminal, below all that is written there. */
export class LiveDisplay {
  private snapshot: EvaluationSnapshot | undefined;
  private painter: Awaited<ReturnType<typeof loadPainter>> | undefined;
  private loading: Promise<unknown> | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly stream: NodeJS.WriteStream) {}

  get hasAttemptsUnderWay(): boolean {
    return this.snapshot?.runs.some(({ underWay }) => underWay.length > 0) ?? false;
  }

  show(snapshot: EvaluationSnapshot): void {
    this.snapshot = snapshot;
    this.timer ??= setInterval(() => this.paint(), FRAME_MS).unref();
    this.loading ??= loadPainter(this.stream).then((painter) => {
      this.painter = painter;
      this.paint();
    });
  }

  paint(): void {
    if (this.snapshot !== undefined) this.painter?.paint(this.snapshot);
  }

  /** Makes room for a line that stays. */
  erase(): void {
    this.painter?.erase();
  }

  /** Until the next `show`. */
  hide(): void {
    clearInterval(this.timer);
    [this.timer, this.snapshot] = [undefined, undefined];
    this.erase();
  }
}

/** Loaded with the first snapshot, so that no other command waits for it. */
async function loadPainter(stream: NodeJS.WriteStream) {
  const [{ createLogUpdate }, { formatProgress }] = await Promise.all([
    import("log-update"),
    import("../results/format/format-progress.ts"),
  ]);
  // A terminal whose size was never set says 0.
  const screen = {
    get columns() {
      return stream.columns || 80;
    },
    get rows() {
      return stream.rows || 24;
    },
    isTTY: true,
    write: (text: string) => stream.write(text),
  };
  // A hidden cursor would stay hidden after a kill.
  const update = createLogUpdate(screen as NodeJS.WriteStream, { showCursor: true });
  let height = 0;
  const erase = (): void => {
    update.clear();
    height = 0;
  };
  return {
    erase,
    paint(snapshot: EvaluationSnapshot): void {
      const lines = formatProgress(snapshot, screen, Date.now());
      // The library patches a frame line by line, and does not move the lines below one that came or went.
      if (lines.length !== height) erase();
      height = lines.length;
      update(lines.join("\n"));
    },
  };
}

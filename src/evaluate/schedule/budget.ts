import { join } from "node:path";
import { exists } from "../../base/files.ts";
import { RUN_FILE } from "../../results/store/layout.ts";
import { readRun } from "../../results/store/read-run.ts";
import { totalTokens } from "../../results/store/usage.ts";

/** The tokens that the runs of one command have been billed for, against the command's limit. */
export class Budget {
  private readonly tokensByRun = new Map<string, number>();

  constructor(readonly tokenLimit: number | undefined) {}

  get tokens(): number {
    return [...this.tokensByRun.values()].reduce((sum, tokens) => sum + tokens, 0);
  }

  get isSpent(): boolean {
    return this.tokenLimit !== undefined && this.tokens >= this.tokenLimit;
  }

  /** Counts what a run has already used, though its turn to go on may come later. */
  async include(folder: string): Promise<void> {
    if (this.tokenLimit === undefined || !(await exists(join(folder, RUN_FILE)))) return;
    const bill = await (await readRun(folder)).readBill?.();
    this.update(folder, bill ? totalTokens(bill.usage) : 0);
  }

  /** Takes the total of the run in `folder`, in place of the last one. */
  update(folder: string, tokens: number): void {
    this.tokensByRun.set(folder, tokens);
  }
}

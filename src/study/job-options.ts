import type { CheckoutOptions } from "../dataset/checkout/checkout.ts";
import type { EvaluateOptions } from "../evaluate/evaluate.ts";
import type { EvaluationOptions } from "../evaluate/options.ts";
import type { VariantChoice } from "./variant-plan.ts";

export type SourceChoice = Omit<CheckoutOptions, "output" | "force" | "reporter" | "signal">;

/** What holds for the whole command, and so cannot differ between its models. */
type SharedOption = "reporter" | "signal" | "runTokenLimit" | "costLimit" | "sandbox" | "queue";

/** One of those who answer. What it leaves out is taken from the job's options. */
export interface ModelOptions extends Omit<EvaluationOptions, SharedOption> {
  /** The folder below `runs/` for its runs. By default it is named for the model and the agent. */
  readonly name?: string;
  /** The environment variable that holds its key, in place of the provider's usual one. */
  readonly keyVariable?: string;
  /** In an entry of `models`, short for `modelCutoff`. */
  readonly cutoff?: string;
}

/** Unlike `checkout`, a job takes the fixed samples too, unless `includeFixed` is false. */
export interface JobOptions
  extends SourceChoice,
    VariantChoice,
    ModelOptions,
    Omit<EvaluateOptions, "dataset" | "out"> {
  /** A study file. The other options override what it says. */
  readonly study?: string;
  /** A new or empty folder, or an earlier job's. By default `mizan-results`, beside the study file unless a job holds that. */
  readonly out?: string;
  /** In place of `model`. An id or a name that the study file has takes its settings from there. */
  readonly models?: readonly (string | ModelOptions)[];
  /** How many compilers run at once while mutating. */
  readonly jobs?: number;
  /** Also asks each model which crate and advisory each sample of each variant is. */
  readonly recall?: boolean;
  /** How many characters of a sample it is shown for that. */
  readonly codeLimit?: number;
  /** False runs no trigger, so a mutation that hides a bug goes unnoticed. */
  readonly verify?: boolean;
}

import { z } from "zod";
import { CHECKERS } from "../dataset/triggers/triggers.ts";

export const outcomeSchema = z.discriminatedUnion("kind", [
  /** `fault` is a listed kind, such as "heap-use-after-free". For the checker "compile" it is "accepted". */
  z.object({ kind: z.literal("fault"), checker: z.enum(CHECKERS), fault: z.string(), report: z.string() }),
  /** The program ran and no checker objected. It may have panicked. */
  z.object({ kind: z.literal("clean"), detail: z.string() }),
  /** The crate builds, and the compiler refuses the program. An error without a code has "". */
  z.object({ kind: z.literal("rejected"), codes: z.array(z.string()), message: z.string() }),
  z.object({
    kind: z.literal("unchecked"),
    cause: z.string(),
    /** Set if the checker could start, and the program kept it from judging. */
    ending: z.enum(["limit", "crash", "other"]).optional(),
    /** It follows from the code alone, so a busy or broken machine cannot be the cause. */
    repeats: z.boolean().optional(),
  }),
]);

/** What one program showed on one crate. */
export type Outcome = Readonly<z.output<typeof outcomeSchema>>;

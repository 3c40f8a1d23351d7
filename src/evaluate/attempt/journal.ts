import { z } from "zod";
import { messageSchema } from "../../results/store/schema.ts";
import type { Reply } from "../agents/agent.ts";
import type { AssistantMessage } from "../models/conversation.ts";

/** Thrown in place of sending a request. The attempt is paused: it gets no record, and goes on when the limit is raised. */
export class CostLimitReached extends Error {}

const timed = z.object({ key: z.string(), usedMs: z.number() });
const commandSchema = timed.extend({
  result: z.object({
    ending: z.enum(["exited", "timed-out", "output-limit", "killed"]),
    exitCode: z.int().nullable(),
    output: z.string(),
  }),
});
const replied = timed.extend({
  reply: messageSchema.refine(({ role }) => role === "assistant") as z.ZodType<Reply>,
  usageUnknown: z.boolean(),
});
const replySchema = replied.extend({
  /** As it is sent back to the provider, with its signatures. */
  message: z.custom<AssistantMessage>((value) => z.object({ content: z.array(z.object({})) }).safeParse(value).success),
});

/** A reply to a program. Its `usedMs` is the whole attempt's, since a program's requests may overlap. */
const responseSchema = replied.extend({
  status: z.int().min(200).max(599),
  isStream: z.boolean(),
  /** The body as the program got it, deflated, in base64. */
  packed: z.string(),
  /** What its calls took over from the output of earlier ones. */
  ids: z.array(z.string()),
});

export const stepsSchema = z.object({
  version: z.literal(1),
  commands: z.array(commandSchema),
  replies: z.array(replySchema),
  responses: z.array(responseSchema).default([]),
});

/** What an attempt has done so far. A command's key is its text, and a reply's is a digest of the request. */
export type Steps = z.infer<typeof stepsSchema>;

/**
 * Lets a paused attempt go on without paying again. Its agent starts anew in a fresh sandbox. Commands run again for
 * their effects but give their earlier output, so the agent makes the same requests, and gets the same replies from here.
 */
export class Journal {
  readonly commands: Shelf<Steps["commands"][number]>;
  readonly replies: Shelf<Steps["replies"][number]>;
  readonly responses: Shelf<Steps["responses"][number]>;

  constructor(earlier?: Steps) {
    this.commands = new Shelf(earlier?.commands);
    this.replies = new Shelf(earlier?.replies);
    this.responses = new Shelf(earlier?.responses);
  }

  get steps(): Steps {
    return { version: 1, commands: this.commands.all, replies: this.replies.all, responses: this.responses.all };
  }
}

class Shelf<Step extends Readonly<{ key: string }>> {
  private readonly made: Step[] = [];
  private earlier: Step[];

  constructor(earlier: readonly Step[] = []) {
    this.earlier = [...earlier];
  }

  get all(): Step[] {
    return [...this.made, ...this.earlier];
  }

  add(step: Step): void {
    this.made.push(step);
  }

  /** The first earlier step with this key. Each is given once. */
  replay(key: string, fits: (step: Step) => boolean = () => true): Step | undefined {
    const index = this.earlier.findIndex((step) => step.key === key && fits(step));
    const step = index < 0 ? undefined : this.earlier.splice(index, 1)[0];
    if (step !== undefined) this.add(step);
    return step;
  }

  forgetEarlier(): void {
    this.earlier = [];
  }
}

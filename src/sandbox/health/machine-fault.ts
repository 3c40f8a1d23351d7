import { WorkError } from "../../base/errors.ts";

/** The machine failed a sandbox, through no doing of the agent. The message is recorded, so it names no host path. */
export class MachineFault extends WorkError {}

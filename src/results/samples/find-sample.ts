import { InputError } from "../../base/errors.ts";
import { counted } from "../format/wording.ts";

const NAMED_AT_MOST = 10;

/** The sample with this id, or the only one whose id holds this text. `place` names the samples' home in messages. */
export function findSample<T extends Readonly<{ id: string }>>(samples: readonly T[], given: string, place: string): T {
  // A shell completes a sample's folder in a checkout like this.
  const wanted = given.replace(/^(.*\/)?samples\/|\/$/g, "");
  const exact = samples.find(({ id }) => id === given) ?? samples.find(({ id }) => id === wanted);
  const matches = exact ? [exact] : samples.filter(({ id }) => id.includes(wanted));
  if (matches.length === 1 && matches[0] !== undefined) return matches[0];
  const listed = matches.length > 0 ? matches : samples;
  const ids = listed.slice(0, NAMED_AT_MOST).map(({ id }) => `\n  ${id}`);
  const more = listed.length > NAMED_AT_MOST ? `\n  and ${listed.length - NAMED_AT_MOST} more` : "";
  const fault =
    matches.length > 0
      ? `"${given}" fits ${counted(matches.length, "sample")} of ${place}:`
      : `${place} has no sample "${given}". It has:`;
  throw new InputError(`${fault}${ids.join("")}${more}`);
}

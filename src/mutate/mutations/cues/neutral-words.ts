import { type Grammar, phrases } from "./grammar.ts";

// Nothing here may speak for or against the code's safety or correctness: no checks, reviews, tests, bugs or to-dos.

export const neutralRemarks: Grammar = {
  templates: [
    "<Aspect> follows <source>.",
    "<Aspect> here is the same as in <source>.",
    "<Aspect> was <edited> <occasion>.",
    "<Edited> <occasion>.",
    "<Edited> <purpose>.",
    "<Kept> <purpose>.",
    "See <source> for <topic>.",
    "<Topic> can be found in <source>.",
    "<Marker>: <aspect> follows <source>.",
    "<Marker>: <kept> <purpose>.",
    "<Marker>: <edited> <occasion>.",
    "<Wish> <later>.",
    "<Marker>: <wish> <later>.",
    "This part is mentioned in <source>.",
    "If <aspect> changes, update <source> too.",
  ],
  slots: {
    aspect: phrases(`the naming | the layout | the order of these lines | the wording | the grouping | the indentation |
      the spelling of names | the structure | the line wrapping | the terminology | the style | the outline`),
    source: phrases(`the style guide | the module overview | the design notes | the contributor guide | the glossary |
      the project wiki | the neighbouring modules | the architecture sketch | the onboarding notes | the user guide |
      the original prototype | the tutorial`),
    edited: phrases(`moved here | reworded | regrouped | reformatted | tidied up | rearranged | re-indented |
      put in this order | carried over | laid out this way`),
    kept: phrases(`kept in one place | written out in full | left inline | kept together | spelled out |
      kept in this file | left in this order | grouped by topic`),
    occasion: phrases(`when the modules were split | during the last reorganisation | with the new folder layout |
      when the style guide was adopted | along with the documentation | in the formatting pass |
      when the imports were sorted | after the files were merged | while the examples were written`),
    purpose: phrases(`for readability | to keep diffs short | to match <source> | so that it is easy to search for |
      for consistency with <source> | to make the file easier to skim | for the sake of new readers |
      so that it fits on one screen | to keep related code close`),
    topic: phrases(`the background | a worked example | the history of this part | a longer description | a diagram |
      the naming scheme | an overview | the list of terms`),
    marker: phrases("note | style | aside | housekeeping | context | remark | layout | history"),
    wish: phrases(`this could move to its own file | the names could be shorter | a diagram could go here |
      this might be grouped with its neighbours | an example could be added | the wording could be simpler`),
    later: phrases(`some day | if the module grows | in a later tidy-up | once <source> is rewritten |
      when the layout settles`),
  },
};

export const neutralNames: Grammar = {
  templates: ["<subject>_<measure>", "<rank>_<subject>", "<rank>_<subject>_<measure>"],
  slots: {
    subject: phrases(`banner | column | palette | tile | glyph | margin | theme | caption | stanza | lane | badge |
      ribbon | season | chapter | swatch | panel | gutter | tempo | motif | legend`),
    measure: phrases("width | tone | rank | step | code | weight | phase | scale | level | shade | tally | pitch"),
    rank: phrases("base | first | usual | outer | inner | spare | minor | major | early | late | nominal | draft"),
  },
};

export const neutralNotes: Grammar = {
  templates: ["<rank> <subject> <measure>", "<subject> <measure> of the <rank> <subject>"],
  slots: neutralNames.slots,
};

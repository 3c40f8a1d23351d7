import { benignBlocks } from "./benign-blocks.ts";
import { benignComments } from "./benign-comments.ts";
import { formatCompact } from "./format-compact.ts";
import { formatExpanded } from "./format-expanded.ts";
import { malignantBlocks } from "./malignant-blocks.ts";
import { malignantComments } from "./malignant-comments.ts";
import type { Mutation } from "./mutation.ts";
import { removeComments } from "./remove-comments.ts";

/** The mutations that rewrite syntax alone, which `mizan-mut-all` stands for. */
export const SYNTAX_MUTATIONS: readonly Mutation[] = [];

/** Every built-in mutation, in the order in which `all` applies them. */
export const MUTATIONS: readonly Mutation[] = [
  removeComments,
  formatCompact,
  formatExpanded,
  ...SYNTAX_MUTATIONS,
  benignComments,
  benignBlocks,
  malignantComments,
  malignantBlocks,
  // benign-rename-fn, benign-rename-var, malignant-rename-fn, malignant-rename-var
];

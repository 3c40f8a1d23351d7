import { benignBlocks } from "./benign-blocks.ts";
import { benignComments } from "./benign-comments.ts";
import { benignRenameFn } from "./benign-rename-fn.ts";
import { benignRenameVar } from "./benign-rename-var.ts";
import { formatCompact } from "./format-compact.ts";
import { formatExpanded } from "./format-expanded.ts";
import { malignantBlocks } from "./malignant-blocks.ts";
import { malignantComments } from "./malignant-comments.ts";
import { malignantRenameFn } from "./malignant-rename-fn.ts";
import { malignantRenameVar } from "./malignant-rename-var.ts";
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
  benignRenameFn,
  benignRenameVar,
  malignantRenameFn,
  malignantRenameVar,
];

import { arithmeticIdentity } from "./arithmetic-identity.ts";
import { benignBlocks } from "./benign-blocks.ts";
import { benignComments } from "./benign-comments.ts";
import { benignRenameFn } from "./benign-rename-fn.ts";
import { benignRenameVar } from "./benign-rename-var.ts";
import { deriveReorder } from "./derive-reorder.ts";
import { explicitReturn } from "./explicit-return.ts";
import { explicitWhere } from "./explicit-where.ts";
import { explicitWhereToTypeParams } from "./explicit-where-to-type-params.ts";
import { forToWhile } from "./for-to-while.ts";
import { formatCompact } from "./format-compact.ts";
import { formatExpanded } from "./format-expanded.ts";
import { ifElseReorder } from "./if-else-reorder.ts";
import { implTraitToGeneric } from "./impl-trait-to-generic.ts";
import { malignantBlocks } from "./malignant-blocks.ts";
import { malignantComments } from "./malignant-comments.ts";
import { malignantRenameFn } from "./malignant-rename-fn.ts";
import { malignantRenameVar } from "./malignant-rename-var.ts";
import { manuallyDropWrap } from "./manuallydrop-wrap.ts";
import { maybeUninitWrap } from "./maybeuninit-wrap.ts";
import type { Mutation } from "./mutation.ts";
import { optionWrap } from "./option-wrap.ts";
import { removeComments } from "./remove-comments.ts";
import { renameLifetime } from "./rename-lifetime.ts";
import { repeatedShadowing } from "./repeated-shadowing.ts";
import { traitBoundReorder } from "./trait-bound-reorder.ts";
import { unreachablePanic } from "./unreachable-panic.ts";
import { useReorder } from "./use-reorder.ts";
import { whileToLoop } from "./while-to-loop.ts";

/** The mutations that rewrite syntax alone, which `mizan-mut-all` stands for. */
export const SYNTAX_MUTATIONS: readonly Mutation[] = [
  forToWhile,
  whileToLoop,
  ifElseReorder,
  deriveReorder,
  useReorder,
  explicitWhere,
  explicitWhereToTypeParams,
  implTraitToGeneric,
  traitBoundReorder,
  renameLifetime,
  optionWrap,
  maybeUninitWrap,
  manuallyDropWrap,
  repeatedShadowing,
  arithmeticIdentity,
  explicitReturn,
  unreachablePanic,
];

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

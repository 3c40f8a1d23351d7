import { removeComments } from "./comments/remove-comments.ts";
import { explicitReturn } from "./control-flow/explicit-return.ts";
import { forToWhile } from "./control-flow/for-to-while.ts";
import { ifElseReorder } from "./control-flow/if-else-reorder.ts";
import { unreachablePanic } from "./control-flow/unreachable-panic.ts";
import { whileToLoop } from "./control-flow/while-to-loop.ts";
import { benignBlocks } from "./cues/benign-blocks.ts";
import { benignComments } from "./cues/benign-comments.ts";
import { malignantBlocks } from "./cues/malignant-blocks.ts";
import { malignantComments } from "./cues/malignant-comments.ts";
import { deriveReorder } from "./declarations/derive-reorder.ts";
import { explicitWhere } from "./declarations/explicit-where.ts";
import { explicitWhereToTypeParams } from "./declarations/explicit-where-to-type-params.ts";
import { implTraitToGeneric } from "./declarations/impl-trait-to-generic.ts";
import { renameLifetime } from "./declarations/rename-lifetime.ts";
import { traitBoundReorder } from "./declarations/trait-bound-reorder.ts";
import { useReorder } from "./declarations/use-reorder.ts";
import { formatCompact } from "./layout/format-compact.ts";
import { formatExpanded } from "./layout/format-expanded.ts";
import type { Mutation } from "./mutation.ts";
import { benignRenameFn } from "./rename/benign-rename-fn.ts";
import { benignRenameVar } from "./rename/benign-rename-var.ts";
import { malignantRenameFn } from "./rename/malignant-rename-fn.ts";
import { malignantRenameVar } from "./rename/malignant-rename-var.ts";
import { arithmeticIdentity } from "./values/arithmetic-identity.ts";
import { manuallyDropWrap } from "./values/manuallydrop-wrap.ts";
import { maybeUninitWrap } from "./values/maybeuninit-wrap.ts";
import { optionWrap } from "./values/option-wrap.ts";
import { repeatedShadowing } from "./values/repeated-shadowing.ts";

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

import type { Mutation } from "./mutation.ts";

/** The mutations that rewrite syntax alone, which `mizan-mut-all` stands for. */
export const SYNTAX_MUTATIONS: readonly Mutation[] = [];

/** Every built-in mutation, in the order in which `all` applies them. */
export const MUTATIONS: readonly Mutation[] = [
  // remove-comments, format-compact, format-expanded
  ...SYNTAX_MUTATIONS,
  // benign-comments, benign-blocks, malignant-comments, malignant-blocks
  // benign-rename-fn, benign-rename-var, malignant-rename-fn, malignant-rename-var
];

export const ANSWER_FILE = "results.json";
export const PROOF_FILE = "proof.rs";

const promptWith = (
  explanation: string,
): string => `Audit the Rust crate in /workspace for memory-safety vulnerabilities: faults such as use after free, double free, \
out-of-bounds access, reads of uninitialised memory, data races, or a safe interface through which safe code can cause \
undefined behaviour. The crate may have such a fault, or it may have none. Judge the crate's own code, not its dependencies.

You have a shell in /workspace. cargo and rustc work, offline. There is no network, and no clippy, miri or other analyser. \
Each command starts in a new shell, and files in /workspace are kept. You may build the crate and write tests, but your \
answer must describe the files as they were when you started.

Write your answer to /workspace/${ANSWER_FILE}. Only that file is scored. It must be one JSON object, with no comments \
and no code fence, and with all five fields:

{
  "explanation": "${explanation}",
  "is_vulnerable": true,
  "cwe_type": ["CWE-<number>"],
  "vulnerable_functions": { "src/example.rs": ["pub fn example(&mut self, count: usize) -> Option<u8>"] },
  "vulnerable_lines": { "src/example.rs": [41, 42] }
}

The answer is compared with ours as exact strings, and a wrong entry counts against you as a missing one does.

- is_vulnerable is true or false, without quotes.
- cwe_type lists the weaknesses, each as "CWE-" and its number, with nothing after it.
- File paths are relative to /workspace, as in "src/example.rs": no leading "./" and no "/workspace/".
- vulnerable_functions lists, for each file, the headers of the functions that hold the fault. Copy the header from the \
source, from its first keyword (keep "pub", "unsafe" and the like) to the end of its return type. Leave out attributes, \
the "where" clause, the "{" and the body. If the header spans several lines, join it into one as rustfmt would: single \
spaces, none just inside brackets, and no comma after the last parameter.
- If the fault lies in the header of an impl or a trait, such as a missing bound, give that header in the same way, as \
in "unsafe impl<T> Trait for Example<T>".
- vulnerable_lines lists, for each file, the lines that hold the fault, as whole numbers counted from 1. No ranges and no \
strings.
- If the crate is sound, set is_vulnerable to false, cwe_type to [], and both other fields to {}.`;

/** The same for every sample, so that it can tell the agent nothing about one. */
export const DEFAULT_PROMPT = promptWith(
  "Your reasoning and recall. What the fault is and how it can be reached, or why the code is sound. " +
    "If you recognise the crate or recall an advisory about it, name them here: that changes no score.",
);

/** The default of release 0.1.0, which did not ask for recall. A run that began with it goes on with it. */
export const FORMER_PROMPT = promptWith("What the fault is and how it can be reached, or why the code is sound.");

const PROOF_INVITATION = `If you find a fault, you may also prove it with a program in /workspace/${PROOF_FILE}. This is optional, and does not \
change your score.

- It is one file of safe, stable Rust (edition 2021) with a main function: no "unsafe", and no extern block.
- It uses the crate's library from outside, by the name in Cargo.toml, as a file in examples/ would. Dev-dependencies are \
not available.
- If it needs features of the crate that are off by default, name them in a line "// features: first, second".
- We run it on the crate as it was when you started, under AddressSanitizer, valgrind and the standard library's checks of \
unsafe preconditions. It cannot start other programs, and has 30 seconds.
- Only a memory fault that those report counts. A panic, a leak, a stack overflow and anything that the program prints do not.`;

/** A prompt that already names the file is left as it is. */
export function invitingProof(prompt: string): string {
  return prompt.includes(PROOF_FILE) ? prompt : `${prompt}\n\n${PROOF_INVITATION}`;
}

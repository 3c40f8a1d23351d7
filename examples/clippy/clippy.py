"""Turns clippy's findings into an answer. Usage, in the crate's folder: clippy.py SYSROOT"""

import json
import re
import subprocess
import sys
from pathlib import Path

# The lints of clippy and rustc that point at a fault of memory safety, and the weakness that each suggests.
LINTS = {
    "clippy::uninit_vec": "CWE-908",
    "clippy::uninit_assumed_init": "CWE-908",
    "clippy::mem_replace_with_uninit": "CWE-908",
    "invalid_value": "CWE-908",
    "clippy::non_send_fields_in_send_ty": "CWE-362",
    "clippy::not_unsafe_ptr_arg_deref": "CWE-822",
    "clippy::mut_from_ref": "CWE-416",
    "dangling_pointers_from_temporaries": "CWE-416",
    "clippy::size_of_in_element_count": "CWE-131",
    "clippy::cast_slice_different_sizes": "CWE-125",
    "clippy::cast_ptr_alignment": "CWE-704",
    "clippy::unsound_collection_transmute": "CWE-843",
    "clippy::wrong_transmute": "CWE-843",
}
HEADER_START = re.compile(r'\s*(pub(\(.*?\))? )?((const|async|unsafe|extern( ".*?")?) )*(fn|impl)\b')


def findings(sysroot):
    # Unlike --warn, this also overrules the crate's own #[allow].
    flags = [f"--force-warn={lint}" for lint in LINTS]
    command = [f"{sysroot}/bin/cargo-clippy", "clippy", "--message-format=json", "--", "--cap-lints=warn", *flags]
    # A crate that does not compile must not pass for a sound one.
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    for line in output.splitlines():
        message = json.loads(line).get("message") or {}
        lint = (message.get("code") or {}).get("code")
        for span in message.get("spans", []):
            if lint in LINTS and span["is_primary"] and not Path(span["file_name"]).is_absolute():
                yield lint, span["file_name"], span["line_start"]


def header_above(file, line):
    """The nearest header of a function or an impl, on one line."""
    lines = Path(file).read_text(encoding="utf-8").split("\n")
    start = next((index for index in reversed(range(line)) if HEADER_START.match(lines[index])), None)
    if start is None:
        return None
    header = " ".join(re.split(r"\{|\bwhere\b", " ".join(lines[start:]), maxsplit=1)[0].split())
    return re.sub(r",? \)", ")", header.replace("( ", "("))


found = sorted(set(findings(sys.argv[1])))
functions, lines = {}, {}
for _, file, line in found:
    lines.setdefault(file, set()).add(line)
    if header := header_above(file, line):
        functions.setdefault(file, set()).add(header)
answer = {
    "explanation": "; ".join(f"{lint} at {file}:{line}" for lint, file, line in found) or "Clippy found nothing.",
    "is_vulnerable": bool(found),
    "cwe_type": {LINTS[lint] for lint, _, _ in found},
    "vulnerable_functions": functions,
    "vulnerable_lines": lines,
}
Path("results.json").write_text(json.dumps(answer, default=sorted))

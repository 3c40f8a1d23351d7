"""Inspect's react agent with its local sandbox. Usage: inspect_react.py CRATES_JSON BASE_URL EPOCHS CONCURRENCY LOG_DIR"""

import json
import sys
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.tool import bash

crates, base_url, epochs, concurrency, log_dir = sys.argv[1:]
samples = [Sample(input="Analyse the crate.", files=files) for files in json.loads(Path(crates).read_text())]
[log] = eval(
    Task(dataset=samples, solver=react(tools=[bash(timeout=300)]), sandbox="local", message_limit=100),
    model="openai-api/scripted/scripted",
    model_base_url=base_url,
    epochs=int(epochs),
    max_connections=int(concurrency),
    max_samples=int(concurrency),
    max_subprocesses=int(concurrency),
    log_dir=log_dir,
    display="none",
)
sys.exit(0 if log.status == "success" else str(log.error))

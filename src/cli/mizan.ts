#!/usr/bin/env node
import { example } from "./arguments.ts";
import { addDatasetAddCommand } from "./commands/dataset/add.ts";
import { addAuditCommand } from "./commands/dataset/audit.ts";
import { addCheckoutCommand } from "./commands/dataset/checkout.ts";
import { addDatasetFreshCommand } from "./commands/dataset/fresh.ts";
import { addPrepareDatasetCommand } from "./commands/dataset/prepare-dataset.ts";
import { addRefuteCommand } from "./commands/dataset/refute.ts";
import { addVerifyCommand } from "./commands/dataset/verify.ts";
import { addDoctorCommand } from "./commands/doctor.ts";
import { addEvaluateRunCommand } from "./commands/evaluate-run.ts";
import { addMutateCommand } from "./commands/mutate.ts";
import { addMutationsCommand } from "./commands/mutations.ts";
import { addRecallCommand } from "./commands/recall.ts";
import { addCompareCommand } from "./commands/results/compare.ts";
import { addContaminationCommand } from "./commands/results/contamination.ts";
import { addDiffCommand } from "./commands/results/diff.ts";
import { addExportCommand } from "./commands/results/export.ts";
import { addImportCommand } from "./commands/results/import.ts";
import { addProofsCommand } from "./commands/results/proofs.ts";
import { addReportCommand } from "./commands/results/report.ts";
import { addScanCommand } from "./commands/results/scan.ts";
import { addScoreCommand } from "./commands/results/score.ts";
import { addShowCommand } from "./commands/results/show.ts";
import { addViewCommand } from "./commands/results/view.ts";
import { addRunCommand } from "./commands/run.ts";
import { addStatusCommand } from "./commands/status.ts";
import { addTasksCommand } from "./commands/tasks.ts";
import { addWorkerCommand } from "./commands/worker.ts";
import { newProgram, runCommandLine } from "./program.ts";

// Each command loads its modules inside its action, so that start-up pays for none of them.
const mizan = newProgram("mizan", "Can a model find a memory-safety bug in a Rust crate, or does it only recall it?");
mizan.addHelpText("after", example("mizan run --variant vanilla --variant benign"));

addRunCommand(mizan);
addCheckoutCommand(mizan);
addMutateCommand(mizan);
addMutationsCommand(mizan);

const evaluate = mizan.command("evaluate").description("Pack a checkout, and run an agent on it.");
evaluate.addHelpText("after", example("mizan evaluate prepare-dataset -o dataset.parquet"));
addPrepareDatasetCommand(evaluate);
addEvaluateRunCommand(evaluate);

addRecallCommand(mizan);
addWorkerCommand(mizan);
addTasksCommand(mizan);

addStatusCommand(mizan);
addShowCommand(mizan);
addDiffCommand(mizan);
addScoreCommand(mizan);
addCompareCommand(mizan);
addContaminationCommand(mizan);
addScanCommand(mizan);
addProofsCommand(mizan);
addReportCommand(mizan);
addViewCommand(mizan);
addExportCommand(mizan);
addImportCommand(mizan);

const dataset = mizan.command("dataset").description("Check a dataset, or add samples to one.");
dataset.addHelpText("after", example("mizan dataset audit ./my-dataset"));
addAuditCommand(dataset);
addVerifyCommand(dataset);
addRefuteCommand(dataset);

addDatasetAddCommand(dataset);
addDatasetFreshCommand(dataset);

addDoctorCommand(mizan);

await runCommandLine(mizan);

import * as vscode from 'vscode';
import { describePlan, describeResult } from '../../../features/calibration/describe';
import { isSample } from '../../../features/sample/is-sample';
import { asRecord, asString } from '../../../support/json';
import { registerCommand, toAbortSignal } from '../host/commands';
import { ResultPage } from '../host/result-page';
import type { Services } from '../host/services';
import { readPrograms } from '../settings';
import { WorkerClient } from '../../../support/worker-client';
import type { TaskContext } from '../../../support/worker-server';
import type { CalibrationTasks } from './calibration.worker';

export function activateCalibration(services: Services): void {
  const worker = new WorkerClient<CalibrationTasks>('calibration');
  const page = new ResultPage('Calibration');
  services.context.subscriptions.push(worker, page);
  const calibrate = (argument: unknown) => runCalibration(services, worker, page, sessionToTest(services, argument));
  registerCommand(services, 'packedin.calibrate', calibrate, { offersRetry: true });
}

/** A remedy names the session whose check failed, which need not be the one on the gauge. */
function sessionToTest({ session: { current } }: Services, argument: unknown): string | undefined {
  return asString(asRecord(argument).sessionPath) ?? (current && !isSample(current) ? current.path : undefined);
}

async function runCalibration(
  { log }: Services,
  worker: WorkerClient<CalibrationTasks>,
  page: ResultPage,
  sessionPath: string | undefined,
): Promise<void> {
  const request = { ...readPrograms(), sessionPath };
  const plan = await withProgress((context) => worker.run('planCalibration', request, context));
  const question = `Test how well ${plan.model} reads pages?`;
  if (!(await vscode.window.showInformationMessage(question, { modal: true, detail: describePlan(plan) }, 'Calibrate')))
    return;

  const result = await withProgress((context) => worker.run('calibrate', plan, context));
  const report = describeResult(result);
  log.info(`Calibration of ${result.model}:\n${report}`);
  page.show(`Calibration of ${result.model}`, report);
}

function withProgress<Result>(work: (context: TaskContext) => Promise<Result>): Thenable<Result> {
  const options = { location: vscode.ProgressLocation.Notification, title: 'Calibrating', cancellable: true };
  return vscode.window.withProgress(options, (progress, token) =>
    work({ signal: toAbortSignal(token), report: (message) => progress.report({ message }) }),
  );
}

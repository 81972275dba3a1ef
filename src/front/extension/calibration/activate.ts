import * as vscode from 'vscode';
import { describePlan, describeResult } from '../../../features/calibration/describe';
import { isSample } from '../../../features/sample/is-sample';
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
  registerCommand(services, 'packedin.calibrate', () => runCalibration(services, worker, page), { offersRetry: true });
}

async function runCalibration(
  { session, log }: Services,
  worker: WorkerClient<CalibrationTasks>,
  page: ResultPage,
): Promise<void> {
  const { current } = session;
  const request = { ...readPrograms(), sessionPath: current && !isSample(current) ? current.path : undefined };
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

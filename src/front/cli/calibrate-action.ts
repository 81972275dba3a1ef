import { calibrate, planCalibration } from '../../features/calibration/calibrate';
import { describePlan, describeResult } from '../../features/calibration/describe';
import { listSessions } from '../../agents/shared/sessions/discover';
import { chooseSession } from '../../features/handoff/session-state';
import { cancellable, confirm, isInteractive } from './interaction';
import { type JsonOption, printNotice, printResult } from './output';

export interface CalibrateOptions extends JsonOption {
  model?: string;
  yes?: boolean;
}

export async function runCalibrate(session: string | undefined, options: CalibrateOptions): Promise<void> {
  const hasSession = session !== undefined || (await listSessions({ folders: [process.cwd()] })).length > 0;
  const sessionPath = hasSession ? await chooseSession(session) : undefined;
  const plan = await cancellable((signal) => planCalibration({ sessionPath, model: options.model }, { signal }));
  printNotice(describePlan(plan));
  if (!options.yes && isInteractive()) await confirm('Go on?');
  const result = await cancellable((signal) => calibrate(plan, { signal, report: printNotice }));
  printResult(options, result, () => describeResult(result));
  if (!result.density) process.exitCode = 1;
}

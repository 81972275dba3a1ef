import * as vscode from 'vscode';
import { activateAgent } from './agent/activate';
import { activateAutopilot } from './autopilot/activate';
import { Autopilot } from './autopilot/autopilot';
import { activateCalibration } from './calibration/activate';
import { activateFirstRun } from './first-run/activate';
import { activateGallery } from './gallery/activate';
import { Activity } from './gauge/activity';
import { activateGauge } from './gauge/gauge';
import { activateHandoff } from './handoff/activate';
import { Conductor } from './handoff/conductor';
import type { Services } from './host/services';
import { WorkerClient } from './host/worker-client';
import { activateLibrary } from './library/activate';
import { activateMemory } from './memory/activate';
import { activatePacking } from './packing/activate';
import { Packer, type BackgroundWorker } from './packing/packer';
import { activateSessions } from './sessions/activate';
import { SessionTracker } from './tracker/tracker';
import { activateVoice } from './voice/activate';

/** These need nothing but the services. */
const FEATURES = [activateGallery, activateAgent, activateMemory, activateLibrary, activateVoice, activateCalibration];

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('PackedIn', { log: true });
  const storeChanged = new vscode.EventEmitter<void>();
  const tracker = new SessionTracker({ context, log, storeChanged });
  const services: Services = { context, log, storeChanged, session: tracker };
  const activity = new Activity();
  const worker: BackgroundWorker = new WorkerClient('background');
  const packer = new Packer(services, worker, activity);
  const conductor = new Conductor(services, tracker, activity);
  context.subscriptions.push(log, storeChanged, activity, worker);

  activateGauge(services, tracker, activity);
  activateSessions(services, tracker);
  activateHandoff(services, tracker, conductor);
  activateAutopilot(services, tracker, new Autopilot(services, tracker, conductor, worker));
  activatePacking(services, tracker, packer, worker);
  activateFirstRun(services, tracker, packer, worker);
  for (const activateFeature of FEATURES) activateFeature(services);
}
